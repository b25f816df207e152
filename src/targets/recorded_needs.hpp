// Programs and libraries that were built with cuload_link, which records their needs in them.
#pragma once

#include "targets/target.hpp"

namespace cuload::impl {

/// Returns the target for a file, with the needs that it or a library that it links to has
/// recorded.
Target binary_target(const Machine& machine, const std::string& path);

/// Returns the titles of the libraries whose every real name the linker has kept in the program.
Strings libraries_with_unknown_calls(const Machine& machine, const Resolution& resolution);

/// Runs cuload's loader in the process that the system's loader has made of the file.
Resolution resolve_inside(const Machine& machine, const std::string& path, Resolution linked,
                          NeedSet wanted);

}  // namespace cuload::impl
