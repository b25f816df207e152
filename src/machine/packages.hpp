// Which package a file belongs to, read from the managers' own records. No manager is run.
#pragma once

#include <string>
#include <vector>

#include "machine/machine.hpp"

namespace cuload::impl {

/// Judges by the package's name. A system has thousands of records, and for a file of NVIDIA's only
/// these need to be read.
bool may_hold_nvidia_libraries(const Package& package);

/// Returns those that the folder records, as the machine's list of packages amends them. A rule
/// that runs for each package should give the names or patterns that it wants.
std::vector<Package> wheels_in(const Machine& machine, const std::string& site,
                               std::string_view patterns = "*");
std::vector<Package> conda_packages_in(const Machine& machine, const std::string& prefix);

/// Returns those of dpkg's packages that may hold NVIDIA's libraries.
std::vector<Package> nvidia_debs(const Machine& machine);

/// Returns the files that the package's record lists, whether they are there or not.
Strings files_of(const Machine& machine, const Package& package);

/// Returns the shared libraries among them.
Strings libraries_of(const Machine& machine, const Package& package);

/// Returns whether one of its libraries has another size than its record gives.
bool is_overwritten(const Machine& machine, const Package& wheel);

/// More than one where packages overlap; none for a file that no readable record lists.
/// The system's records are slow to list, and give no version.
std::vector<Package> owners_of(const Machine& machine, const std::string& path,
                               bool with_system = true);

/// Returns the conda environment that holds `path`, or an empty string.
std::string conda_prefix_holding(const Machine& machine, const std::string& path);

/// Returns the CUDA that a conda environment is held to, by its package cuda-version.
Version conda_cuda(const Machine& machine, const std::string& prefix);

/// Returns where the wheel came from, if that was not an index.
std::optional<OwnSource> own_source_of(const Machine& machine, const Package& wheel);

/// Returns "linux-x86_64", "linux-aarch64" or "windows-x86_64".
std::string wheel_platform(const Machine& machine);

Installer system_manager(const Machine& machine);

/// "ubuntu", "debian", "rhel", ...
std::string distribution_of(const Machine& machine);

}  // namespace cuload::impl
