// A plan, tried on a copy of the machine.
#pragma once

#include "plan/plan.hpp"

namespace cuload::impl {

/// Returns the machine as a program that is started after the plan would see it. A package that the
/// plan installs is only listed, and only if the plan says which release or build it will be.
Machine simulate(const Plan& plan, Machine machine);

/// Lists a package that a manager would put into `destination`.
void assume_installed(Machine& machine, const Destination& destination, const PackageSpec& package);

}  // namespace cuload::impl
