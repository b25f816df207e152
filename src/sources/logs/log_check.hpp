// Checks a machine for the faults in a log: the very files, packages and environment that it names.
#pragma once

#include <functional>

#include "check/check.hpp"
#include "sources/logs/log_reader.hpp"
#include "targets/request.hpp"

namespace cuload::impl {

struct LogCheckResult {
  CheckResult result;
  bool is_shown = false;     ///< The machine has one of the log's faults.
  bool was_checked = false;  ///< The first of them was looked for.
};

/// Returns the interpreter of the environment that the log names, if this machine has it and it is
/// not the active one. Else an empty string.
std::string python_of_log(const Machine& machine, const LogReading& reading);

/// Returns why the log is plainly from another machine, or an empty string.
std::string sign_of_other_machine(const Machine& machine, const LogReading& reading);

/// `run` throws std::invalid_argument for a target that is not there.
LogCheckResult check_for_log(const Machine& machine, const LogReading& reading,
                             const Request& asked, const std::function<CheckResult(Request)>& run);

}  // namespace cuload::impl
