#pragma once

#include "check/subjects.hpp"
#include "diagnostics/diagnose.hpp"

namespace cuload::impl {

/// Puts together the results of several targets on one machine, or of one on several assumed
/// machines. What they share is said once, and the rest says which of them it is about.
CheckResult combine(const std::vector<Scenario>& scenarios,
                    const std::vector<CheckResult>& results);

}  // namespace cuload::impl
