#pragma once

#include "diagnostics/fixes/context.hpp"

namespace cuload::impl {

/// Returns the plans that replace the target's framework, and what moves with it, by a build that
/// fits. The smallest move comes first, and the others are spares. With `installed_cuda`, the build
/// must be for that CUDA.
Plans other_build_plans(const Context& context, Version installed_cuda = {});

/// The same, or `otherwise` where there is none.
Plans other_build_or(const Context& context, Plan otherwise);

/// Returns whether the plan is one of those.
bool replaces_build(const Plan& plan);

}  // namespace cuload::impl
