// A machine's files. They are read lazily and remembered, and copies share what was read.
#pragma once

#include "catalog/platforms.hpp"
#include "machine/file_cache.hpp"

namespace cuload::impl {

enum class EntryKind {
  missing,
  broken_link,
  link_loop,
  denied,
  unresponsive,
  file,
  folder,
  device,
  other
};

/// What a path leads to once its links are followed.
struct Entry {
  EntryKind kind = EntryKind::missing;
  std::string real_path{};  ///< Where it does not answer, the folder that is avoided.
  Node node{};
  mutable const BinaryInfo* header =
      nullptr;  ///< Once it has been read; a search asks for it many times.

  [[nodiscard]] bool exists() const { return kind >= EntryKind::file; }
};

/// What could not be read, and so was not judged.
struct Gaps {
  const std::set<std::string>& unrecorded;  ///< Paths that a snapshot has no record of.
  const std::set<std::string>& oversized;   ///< Text files and folders that are past their limits.
};

class Files {
 public:
  Files(const Platform& platform, std::shared_ptr<FileSource> source);

  /// Answers from what a snapshot recorded, and reads nothing.
  Files(const Platform& platform, std::shared_ptr<FileCache> recorded);

  std::string working_folder = "/";

  /// Returns the whole path, with forward slashes on Windows too.
  [[nodiscard]] std::string absolute(std::string_view path) const;

  [[nodiscard]] const Entry& entry(const std::string& path) const;
  [[nodiscard]] bool exists(const std::string& path) const { return entry(path).exists(); }
  [[nodiscard]] bool is_file(const std::string& path) const {
    return entry(path).kind == EntryKind::file;
  }
  [[nodiscard]] bool is_folder(const std::string& path) const {
    return entry(path).kind == EntryKind::folder;
  }

  /// Returns the path itself if it leads nowhere.
  [[nodiscard]] std::string real_path(const std::string& path) const;

  /// Returns an empty string if the path is not a link.
  [[nodiscard]] std::string link_target(const std::string& path) const;
  [[nodiscard]] bool allows(const std::string& path, Access access) const;
  [[nodiscard]] const Strings& names_in(const std::string& folder) const;

  /// Returns an empty string if the file is absent, unreadable, or past the limit.
  [[nodiscard]] const std::string& contents(const std::string& path) const;

  /// Returns false only if the name is surely absent. One listing answers for every name, which
  /// keeps a long search path cheap.
  [[nodiscard]] bool may_hold(const std::string& folder, std::string_view name) const;

  /// Remembers the folders that a pattern stands for; `key` holds all that they depend on.
  template <class Match>
  const Strings& matches(const std::string& key, Match match) const {
    const auto found = derived_->matches.find(key);
    return (found != derived_->matches.end() ? found
                                             : derived_->matches.emplace(key, match()).first)
        ->second;
  }

  // These make this copy see what is not there: a link that a fix would make, or an assumed driver.
  void assume_link(const std::string& link, const std::string& target, unsigned owner = 0);
  void assume_file(const std::string& path, std::string contents = {});
  void assume_library(const std::string& path, const BinaryInfo& library);
  void assume_folder(const std::string& path, Strings names);

  /// Makes these real paths seem absent, and touches none of them.
  void hide(const Strings& real_paths);

  /// Saves opening a file again, for a process whose descriptors are cuload's own to spend.
  void keep_files_open(size_t most) { cache_->most_open_files = most; }

  /// Keeps away from a folder that would hang whoever touches it.
  void avoid(const std::string& folder);
  [[nodiscard]] const Strings& avoided() const { return avoided_; }

  [[nodiscard]] bool is_replay() const { return !cache_->source; }
  [[nodiscard]] bool is_image() const { return cache_->source && cache_->source->is_image(); }
  [[nodiscard]] Gaps gaps() const { return {cache_->unrecorded, cache_->oversized}; }

  /// Runs a look that only refines the advice, so a snapshot with no record of it has no gap.
  template <class Look>
  auto if_recorded(Look look) const {
    std::set<std::string> gaps = std::move(cache_->unrecorded);
    cache_->unrecorded.clear();
    auto seen = look();
    cache_->unrecorded = std::move(gaps);
    return seen;
  }

  [[nodiscard]] bool has_looked_at(const std::string& real_path) const {
    return cache_->nodes.contains(real_path);
  }
  [[nodiscard]] const std::shared_ptr<FileSource>& source() const { return cache_->source; }

  /// Returns false while a snapshot is taken or read, whose questions must not depend on what is
  /// quick.
  [[nodiscard]] bool may_cut_corners() const { return !is_replay() && !cache_->is_thorough; }
  void read_thoroughly() const { cache_->is_thorough = true; }

  /// Returns the same files with a cache of their own, for a wide look that no snapshot should
  /// keep.
  [[nodiscard]] Files apart() const;

  /// All that has been read, for a snapshot to save.
  [[nodiscard]] const FileCache& cache() const { return *cache_; }

 private:
  friend class Binaries;

  /// What follows from the cache, given `assumed_` and `avoided_`.
  struct Derived {
    FileCache::Table<Entry> entries;
    FileCache::Table<Strings> matches;
    /// Questions about one path tend to come in a row, and comparing is cheaper than hashing.
    const FileCache::Table<Entry>::value_type* latest = nullptr;
  };

  template <class Value, class Reader>
  const Value& recall(FileCache::Table<Value> FileCache::*table, const std::string& key,
                      Reader read) const {
    for (const FileCache* each : {assumed_.get(), cache_.get()}) {
      if (each == nullptr) continue;
      if (const auto found = (each->*table).find(key); found != (each->*table).end()) {
        return found->second;
      }
    }
    return ((*cache_).*table).emplace(key, read()).first->second;
  }

  std::string assume_node(const std::string& path, Node node);
  [[nodiscard]] const Node& node(const std::string& real_path) const;
  [[nodiscard]] std::string_view name_as_stored(const std::string& folder,
                                                std::string_view name) const;
  [[nodiscard]] bool is_root(const std::string& path) const;
  [[nodiscard]] Entry step(const Entry& from, std::string_view name, int& links_left) const;
  [[nodiscard]] const std::string& file_to_open(const std::string& path) const;
  [[nodiscard]] std::string readable_path(const std::string& real_path) const;
  [[nodiscard]] const File& open(const std::string& real_path) const;
  [[nodiscard]] const std::string* avoided_folder(const std::string& path) const;
  [[nodiscard]] const Strings& listing(const std::string& real_path) const;

  const Platform* platform_;
  Strings avoided_;
  std::shared_ptr<FileCache> cache_;
  std::shared_ptr<FileCache> assumed_;  ///< Outranks the cache. Copied before it is changed.
  std::shared_ptr<Derived> derived_ = std::make_shared<Derived>();
};

}  // namespace cuload::impl
