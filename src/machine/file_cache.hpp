// All that has been read of a machine's files, by real path. A snapshot is one of these, saved.
#pragma once

#include <memory>
#include <set>
#include <unordered_map>

#include "binary/fatbin.hpp"
#include "machine/file_source.hpp"
#include "machine/symbol_table.hpp"
#include "support/limits.hpp"

namespace cuload::impl {

struct FileCache {
  template <class Value>
  using Table = std::unordered_map<std::string, Value>;

  Table<Node> nodes;
  Table<Strings> folders;
  Table<std::string> contents;
  Table<BinaryInfo> headers;
  Table<std::shared_ptr<SymbolTable>> symbols;
  Table<std::vector<GpuCode>> gpu_code;
  Table<Strings> recorded_needs;
  Table<Strings> cached;  ///< By a library's name: the paths that ld.so.cache gives for it.

  // The key of these is the path, a newline, and what was asked.
  Table<std::string> constants;
  Table<std::uint32_t> exported_numbers;
  Table<bool> access;

  std::set<std::string> climbed_from;  ///< Folders that a path has left through "..".
  std::set<std::string> pruned;        ///< Folders of which what does not matter was left out.
  std::set<std::string> oversized;     ///< Text files and folders that are past their limits.

  /// Throws LimitError once the tables would hold too much.
  void count_kept(const std::string& path, size_t bytes) {
    bytes_kept += bytes;
    if (bytes_kept > limits::bytes_kept) {
      refuse_past(text("With {}, the files to be read have", path), limits::bytes_kept >> 20, "MB");
    }
  }
  size_t bytes_kept = 0;

  /// Questions about one file tend to come in a row, so the latest files stay open.
  std::shared_ptr<const File> open(const std::string& path) {
    if (const auto found = open_files.find(path); found != open_files.end()) return found->second;
    auto file = path.empty() ? std::make_shared<const File>("") : source->open(path);
    if (open_files.size() >= most_open_files) open_files.clear();
    open_files.emplace(path, file);
    return file;
  }
  Table<std::shared_ptr<const File>> open_files;
  size_t most_open_files = 1;

  /// Each absent file is looked for by itself, so that a snapshot records that it is absent.
  bool is_thorough = false;
  size_t names_asked = 0;

  /// Null in a replay, where what the tables lack is taken to be absent, and is noted.
  std::shared_ptr<FileSource> source;
  std::set<std::string> unrecorded;
};

inline std::string key_of(const std::string& path, std::string_view question) {
  std::string key;
  key.reserve(path.size() + 1 + question.size());
  key.append(path).append(1, '\n').append(question);
  return key;
}

inline std::string path_of_key(const std::string& key) { return key.substr(0, key.rfind('\n')); }

}  // namespace cuload::impl
