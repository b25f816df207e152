// The layer above a FileSource that remembers. A snapshot is one of these, pruned and saved.
#pragma once

#include <memory>
#include <set>
#include <unordered_map>

#include "binary/fatbin.hpp"
#include "machine/file_source.hpp"
#include "machine/symbol_table.hpp"
#include "support/limits.hpp"

namespace cuload::impl {

/// All that has been read of a machine's files, by real path. The empty path is no file.
class FileCache {
 public:
  template <class Value>
  using Table = std::unordered_map<std::string, Value>;

  /// Without a source, it is for tables that are filled from elsewhere; see `replay`.
  explicit FileCache(std::shared_ptr<FileSource> below = nullptr) : source(std::move(below)) {}

  /// Puts a source below that has no files, and notes in `unrecorded` what it is asked for.
  void replay();

  // Each of these asks the source once.
  const Node& node(const std::string& path);
  const Strings& names_in(const std::string& path);
  const std::string& text_of(const std::string& path);
  bool allows(const std::string& path, Access wanted);

  /// Questions about one file come in a row, so the latest one stays open.
  std::shared_ptr<const File> open(const std::string& path);

  /// Throws LimitError once the tables would hold too much.
  void count_kept(const std::string& path, size_t bytes);

  std::shared_ptr<FileSource> source;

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

  /// What was asked for by name and is there, and the folders that a path has left through "..".
  /// These need not be real paths.
  std::set<std::string> found;
  std::set<std::string> pruned;      ///< Folders of which a snapshot has left some names out.
  std::set<std::string> oversized;   ///< Text files and folders that are past their limits.
  std::set<std::string> unrecorded;  ///< Paths that a snapshot has no record of.

 private:
  size_t bytes_kept_ = 0;
  std::string open_path_;
  std::shared_ptr<const File> open_file_;
};

/// Returns the table's value for the key, which `read` gives the first time.
template <class Value, class Read>
const Value& remembered(FileCache::Table<Value>& table, const std::string& key, Read read) {
  const auto known = table.find(key);
  return (known != table.end() ? known : table.emplace(key, read()).first)->second;
}

inline std::string key_of(const std::string& path, std::string_view question) {
  return (path + '\n').append(question);
}

inline std::string_view name_of(Access access) {
  constexpr std::string_view names[] = {"read", "read and write", "write"};
  return names[static_cast<size_t>(access)];
}

inline std::string path_of_key(const std::string& key) { return key.substr(0, key.rfind('\n')); }

}  // namespace cuload::impl
