// Which package a file belongs to, read from the managers' own records. No manager is run.
#pragma once

#include <string>
#include <vector>

#include "machine/machine.hpp"

namespace cuload::impl {

/// Returns the numbers that a release starts with: 2.6.1 for "2.6.1.post117".
Version leading_version(std::string_view release);

/// `other` is a system manager whose commands are not known.
enum class Installer { pip, uv, conda, apt, dnf, other };

struct Package {
  Installer manager;
  std::string name;
  std::string version;
  std::string home;    ///< The site-packages folder, or the conda environment.
  std::string record;  ///< The file that lists its files.

  [[nodiscard]] bool is_wheel() const {
    return manager == Installer::pip || manager == Installer::uv;
  }

  [[nodiscard]] Version number() const { return leading_version(version); }
};

/// Judges by the package's name. A system has thousands of records, and for a file of NVIDIA's only
/// these need to be read.
bool may_hold_nvidia_libraries(const Package& package);

std::vector<Package> wheels_in(const Machine& machine, const std::string& site);
std::vector<Package> conda_packages_in(const Machine& machine, const std::string& prefix);

/// Returns those of dpkg's packages that may hold NVIDIA's libraries.
std::vector<Package> nvidia_debs(const Machine& machine);

/// Returns the shared libraries that the package's record lists, whether they are there or not.
Strings libraries_of(const Machine& machine, const Package& package);

/// Returns whether one of its libraries has another size than its record gives.
bool is_overwritten(const Machine& machine, const Package& wheel);

/// More than one where packages overlap; none for a file that no readable record lists.
/// The system's records are slow to list, and give no version.
std::vector<Package> owners_of(const Machine& machine, const std::string& path,
                               bool with_system = true);

/// Returns the conda environment that holds `path`, or an empty string.
std::string conda_prefix_holding(const Machine& machine, const std::string& path);

Installer system_manager(const Machine& machine);

/// "ubuntu", "debian", "rhel", ...
std::string distribution_of(const Machine& machine);

}  // namespace cuload::impl
