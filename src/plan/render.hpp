// A plan as the command that a user types.
#pragma once

#include <cuload/report.hpp>

#include "plan/managers/manager.hpp"
#include "plan/shell.hpp"

namespace cuload::impl {

/// Returns the plan's actions with each one on packages replaced by its manager's commands.
Commands commands_for(const Plan& plan, const Machine& machine);

/// Returns one line that stops at its first failure. It is empty if the shell cannot write a step.
std::string command_for(const Plan& plan, const Machine& machine, Shell shell);

/// `machine` is as it is before the plan.
Fix render(const Plan& plan, const Machine& machine, Shell shell);

}  // namespace cuload::impl
