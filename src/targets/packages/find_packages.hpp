// Finds the packages of an environment that are to be judged, besides its frameworks.
#pragma once

#include "targets/target.hpp"

namespace cuload::impl {

/// Returns those that have to do with the GPU. `frameworks` are all that are installed.
std::vector<Target> gpu_packages(const Machine& machine, const std::vector<Target>& frameworks);

/// Returns the package with this distribution or import name, and then those that it requires and
/// that have to do with the GPU. Returns none if it is not installed.
std::vector<Target> package_named(const Machine& machine, const std::string& name,
                                  const std::vector<Target>& frameworks);

/// Returns the package that owns the binary, to be judged for that file alone.
std::optional<Target> package_holding(const Machine& machine, const std::string& binary,
                                      const std::vector<Target>& frameworks);

Target application_in(const Machine& machine, const std::string& folder);

}  // namespace cuload::impl
