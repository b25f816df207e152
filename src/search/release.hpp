// Which release a file of NVIDIA's belongs to, told without loading it.
#pragma once

#include <optional>
#include <string>

#include "catalog/libraries.hpp"
#include "machine/machine.hpp"

namespace cuload::impl {

/// By its soname; by its name where it has none.
std::optional<KnownFile> identify_file(const Machine& machine, const std::string& path);

/// Returns the names under which a library of this version asks for one of its parts, in its order.
Strings part_names(const Part& part, Version version, const Platform& platform);

/// Returns the part that was installed with this main file, or an empty string.
std::string part_beside(const Machine& machine, const std::string& main, const Part& part);

/// Returns what one of cuDNN's parts says of itself; not every part does.
Version exported_version(const Machine& machine, const std::string& path);

/// From the file and its parts alone. Wheels drop the minor from their file names.
Version version_in_file(const Machine& machine, const std::string& path);

/// Also from the owning package.
Version installed_version(const Machine& machine, const std::string& path);

/// Returns whether the real files are in one folder, as those of one install are.
bool lie_together(const Machine& machine, const std::string& one, const std::string& other);

/// Returns false where the version call of the last of `files` would give another install's
/// version: cuBLAS answers with that of its cuBLASLt.
bool reports_own_version(const Machine& machine, const Strings& files);

/// Also from the owning package and from the probe. Only the major where nothing says more.
Version version_of(const Machine& machine, const std::string& path);

/// Returns the CUDA major that the name belongs to, where it belongs to only one; else -1.
int only_cuda_major(const std::optional<KnownFile>& known);

/// Returns the CUDA major that it was built for, or -1.
int cuda_major_of(const Machine& machine, const std::string& path);

/// "cuDNN 9.10.2 for CUDA 12"
std::string describe_file(const Machine& machine, const std::string& path);

bool is_compat_driver(const Machine& machine, const std::string& path);

/// Returns a release that is sure to have a function which `found` lacks: that of the program's
/// headers, which state the library's own version or else CUDA's. Unknown if that is no later one.
Version release_declaring(Version found, Version headers, Version cuda);

}  // namespace cuload::impl
