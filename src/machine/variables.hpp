#pragma once

#include <optional>
#include <set>

#include "catalog/platforms.hpp"
#include "system/host.hpp"

namespace cuload::impl {

/// A machine's environment variables.
class Variables {
 public:
  Variables(const Platform& platform, Environment values)
      : all(std::move(values)), platform_(&platform) {}

  Environment all;

  /// LD_LIBRARY_PATH as the process started with it, where that is known.
  std::optional<std::string> path_at_start;

  /// If set, it gets each name that is asked for, so that a test can tell what the rules read.
  std::set<std::string>* asked = nullptr;

  /// Returns an empty string if the variable is unset.
  [[nodiscard]] std::string get(std::string_view name) const {
    if (asked != nullptr) asked->emplace(name);
    const auto found = platform_->ignores_case ? all.find(upper(name)) : all.find(name);
    return found != all.end() ? found->second : "";
  }
  void set(std::string_view name, std::string value) {
    all[platform_->ignores_case ? upper(name) : std::string(name)] = std::move(value);
  }

  /// Returns the search path that the system's loader uses. glibc reads it only when the process
  /// starts.
  [[nodiscard]] std::string loader_path() const {
    return path_at_start && platform_->loader == LoaderKind::glibc ? *path_at_start
                                                                   : get(platform_->path_variable);
  }

  /// Splits a search path into its entries as they are spelt, and drops the empty ones.
  [[nodiscard]] Strings entries_of(std::string_view search_path) const {
    return words(search_path, platform_->path_separators);
  }

 private:
  const Platform* platform_;
};

}  // namespace cuload::impl
