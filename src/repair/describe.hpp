#pragma once

#include "diagnostics/fixes/context.hpp"
#include "plan/shell.hpp"

namespace cuload::impl {

/// Returns the fault, and what the plan will install, remove, change and run.
std::string describe_plan(const Diagnosis& fault, const Plan& plan, const Machine& machine,
                          Shell shell);

}  // namespace cuload::impl
