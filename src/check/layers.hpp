#pragma once

#include "diagnostics/diagnose.hpp"

namespace cuload::impl {

/// Adds the lines of the report that show how a package or a toolchain stands, given its own
/// diagnoses.
void add_layers(const Context& context, const Diagnoses& diagnoses, CheckResult& result);

}  // namespace cuload::impl
