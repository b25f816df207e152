// Paths as text, with forward slashes. They may describe another machine, so nothing here asks the
// operating system, and std::filesystem's host-specific rules are not wanted.
#pragma once

#include <string>
#include <string_view>

namespace cuload::impl {

inline bool has_drive(std::string_view path) {
  return path.size() >= 3 && path.substr(1, 2) == ":/";
}

inline bool is_absolute(std::string_view path) { return path.starts_with('/') || has_drive(path); }

/// The view points into `path`.
inline std::string_view last_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

inline std::string file_name(std::string_view path) { return std::string(last_name(path)); }

inline std::string parent_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(
      path.substr(0, slash == 0 || (slash == 2 && has_drive(path)) ? slash + 1 : slash));
}

inline std::string path_in(std::string_view folder, std::string_view name) {
  std::string path(folder.size() + (folder.ends_with('/') ? 0 : 1) + name.size(), '/');
  folder.copy(path.data(), folder.size());
  name.copy(path.data() + path.size() - name.size(), name.size());
  return path;
}

inline bool is_inside(std::string_view path, std::string_view folder) {
  return path == folder ||
         (path.starts_with(folder) && (folder.ends_with('/') || path[folder.size()] == '/'));
}

}  // namespace cuload::impl
