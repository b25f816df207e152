// Asks for a package that is installed, or for one that goes with an installed framework.
#pragma once

#include "catalog/published_builds.hpp"
#include "diagnostics/fixes/context.hpp"

namespace cuload::impl {

/// Returns where the manager that owns the package puts its like.
Destination destination_of(const Machine& machine, const Package& package);
Destination destination_of(const Machine& machine, const PythonPackage& package);

/// Returns just the release and build that is installed, from where it came.
PackageSpec as_installed(const Context& context, const Package& package);

inline PackageSpec as_required(const Requirement& requirement) {
  return {.name = requirement.name, .range = requirement.specifier};
}

/// Returns whether the framework's makers release that package in step with it.
bool is_companion(std::string_view package, std::string_view framework);

/// Returns the release of a companion that goes with `framework`, from the same index. Returns
/// nothing if the tables have none.
std::optional<PackageSpec> companion_for(const std::string& package, const PackageSpec& framework);

/// Returns NVIDIA's wheels in `site` that are for another CUDA than `cuda`, and are written to the
/// same files as its own.
Strings overlapping_wheels_in(const Machine& machine, const std::string& site, int cuda);

/// Returns "nvidia-nccl-cu12" for "nvidia-nccl-cu13".
std::string twin_for_cuda(const std::string& wheel, int cuda);

/// Returns the actions that put packages in the place of others with the same files. Nothing is
/// removed until the new ones are there, and then what the removal took along is written again.
std::vector<Action> replacing_packages(const Install& install, const Strings& old);

}  // namespace cuload::impl
