#pragma once

#include "diagnostics/diagnose.hpp"

namespace cuload::impl {

/// Adds to the findings the state of each layer, and what was not checked.
void summarize(const Context& context, CheckResult& result);

/// Puts the gravest findings first, and sets the status that follows from them.
void compute_status(CheckResult& result);

}  // namespace cuload::impl
