#pragma once

#include "diagnostics/fixes/context.hpp"

namespace cuload::impl {

/// Words one failure of NVIDIA's code, in the probe or in the user's own process.
Diagnosis explain_failure(const Context& context, const StepFailure& failure);

}  // namespace cuload::impl
