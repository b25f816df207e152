// Asks `check` about the faults in a log: the very files, packages and environment that it names.
#pragma once

#include "check/check.hpp"
#include "report/render_commands.hpp"
#include "sources/logs/log_reader.hpp"

namespace cuload::impl {

struct LogCheckResult {
  Report report;
  LogOutcome outcome;
};

/// `typed` is the user's own request, and `filled_in` is that with what a snapshot adds to it.
LogCheckResult check_for_log(Machine machine, const LogReading& reading, const Request& typed,
                             Request filled_in);

}  // namespace cuload::impl
