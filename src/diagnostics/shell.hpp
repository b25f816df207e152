// Commands as the user's shell wants them.
#pragma once

#include <cuload/report.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "diagnostics/cure.hpp"

namespace cuload::impl {

enum class Shell { bash, zsh, fish };

/// By its name or its path. "sh" and the like are written for as bash is.
std::optional<Shell> find_shell(std::string_view name);

/// The one that SHELL names, else bash.
Shell user_shell(const Machine& machine);

/// One word that the shell takes literally, whatever bytes it holds.
std::string quote(Shell shell, std::string_view word);

/// Quotes each word.
std::string command_line(Shell shell, const Strings& command);

std::string edit_command(Shell shell, const Edit& edit);

/// Makes the links, then changes the variables.
std::string cure_command(Shell shell, const Cure& cure);

/// `machine` is as it is before the cure.
Fix cure_fix(Shell shell, const Machine& machine, const Cure& cure);

}  // namespace cuload::impl
