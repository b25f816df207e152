// Reads what a Python framework needs from its installed files. It is never imported.
#pragma once

#include <optional>
#include <vector>

#include "machine/machine.hpp"
#include "targets/target.hpp"

namespace cuload::impl {

/// Returns nothing where the active Python environment does not have it.
std::optional<Target> framework_target(const Machine& machine, std::string_view name);

/// Returns whether its makers have an index of their own, with each release for several CUDAs.
bool has_builds_for_several_cudas(const Framework& framework);

/// A framework's target for a script that is known to open these libraries.
Target requiring(Target target, const std::vector<Need>& opened);

/// One for each framework in the active Python environment.
std::vector<Target> framework_targets(const Machine& machine);

}  // namespace cuload::impl
