// Turns what a log says into what `check` is asked.
#pragma once

#include "machine/machine.hpp"
#include "sources/logs/log_reader.hpp"
#include "targets/request.hpp"

namespace cuload::impl {

/// Errors of one program whose libraries can belong to one CUDA, so that one check serves them.
struct ErrorGroup {
  std::vector<LoggedError> errors;
  LoggedError whole;  ///< The first, with the needs of all.
};

std::vector<ErrorGroup> group_errors(const LogReading& reading);

/// Narrows the user's request to the libraries of the error, and lowers its level if the log names
/// code that is not the user's own.
Request request_about(const Machine& machine, const LoggedError& error, Request asked);

/// Makes the error's libraries the needs of the request, for the system's loader.
Request with_needs_of(const LogReading& reading, const LoggedError& error, Request request);

/// Returns the installed framework whose fault the error may be, or null.
const Framework* framework_to_judge(const Machine& machine, const LoggedError& error);

/// Returns the interpreter of the environment that the log names, if this machine has it and it is
/// not the active one. Else an empty string.
std::string python_of_log(const Machine& machine, const LogReading& reading);

}  // namespace cuload::impl
