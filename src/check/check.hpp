// The one check behind all of run_check's commands.
#pragma once

#include "check/subjects.hpp"
#include "diagnostics/diagnose.hpp"

namespace cuload::impl {

/// Judges what the request asks about. Throws std::invalid_argument for a target that is not there.
CheckResult check(const Machine& machine, const Request& request);

/// The second half of `check`, for a caller that also wants to see the subjects.
CheckResult judge(const Subjects& subjects);

}  // namespace cuload::impl
