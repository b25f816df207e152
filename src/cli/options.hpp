#pragma once

#include <cuload/report.hpp>
#include <optional>
#include <string>
#include <variant>

#include "support/text.hpp"

namespace cuload::impl {

enum ExitCode { exit_ok = 0, exit_failed = 1, exit_misuse = 2 };

enum class Command { check, why, env, exec, explain };

struct Options {
  Command command = Command::check;
  std::string target;
  std::string python;
  std::string cuda;
  Strings needs;
  std::string loader;  ///< Empty for the command's default.
  int gpus = 1;
  std::optional<Level> level;
  std::string format = "text";
  double timeout_seconds = 120;
  std::string shell;
  std::string subject;  ///< The library of `why`, or the code of `explain`.
  bool as_markdown = false;
  Strings program;  ///< What `exec` runs.
};

/// An exit code where it has printed help, the version or a complaint.
std::variant<Options, int> parse_options(int argc, const char* const* argv);

}  // namespace cuload::impl
