// What compiles on a machine: a build that the user asks about, and packages that compile when they
// run.
#pragma once

#include "catalog/toolkit_files.hpp"
#include "targets/request.hpp"
#include "targets/target.hpp"

namespace cuload::impl {

/// Returns the build if the request asks about one, and then each package that compiles. `judged`
/// and `packages` are the request's other targets.
std::vector<Target> find_toolchains(const Machine& machine, const Request& request,
                                    const std::vector<Target>& judged,
                                    const std::vector<Target>& packages);

/// Returns the compute capabilities to build for: those that are asked for, else the GPUs'.
std::vector<Version> architectures_to_build(const Machine& machine, const Toolchain& toolchain);

}  // namespace cuload::impl
