// Reads all that a later question about this machine could need, and keeps that.
#pragma once

#include "diagnostics/combine.hpp"
#include "snapshot/snapshot.hpp"

namespace cuload::impl {

/// Returns whether a snapshot keeps as much of the variable as a rule can tell from it.
bool is_kept_variable(std::string_view name);

/// `scenarios` have been probed on copies of `machine`, and gave `report`.
Snapshot record(const Machine& machine, const std::vector<Scenario>& scenarios,
                const Report& report, const Request& request,
                const std::vector<Target>& packages = {});

}  // namespace cuload::impl
