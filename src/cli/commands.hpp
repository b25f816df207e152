// run_check's commands. Each returns the exit code, and throws std::invalid_argument for misuse.
#pragma once

#include "cli/options.hpp"

namespace cuload::impl {

int check_command(const Options& options);
int why_command(const Options& options);
int env_command(const Options& options);
int exec_command(const Options& options);
int explain_command(const Options& options);

/// Throws std::system_error where standard output does not take it.
void print(std::string_view output);

/// One line on standard error.
void complain(std::string_view message);

}  // namespace cuload::impl
