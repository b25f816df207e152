#pragma once

#include <filesystem>
#include <string>

namespace cuload::impl {

/// Returns a path of this computer, given in UTF-8, as the standard library takes it.
inline std::filesystem::path as_native(const std::string& path) {
  return {std::u8string(path.begin(), path.end())};
}

}  // namespace cuload::impl
