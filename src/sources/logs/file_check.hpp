// Looks for one library by the very name that a log gives, whether or not the catalogue has it.
#pragma once

#include "diagnostics/fixes/context.hpp"

namespace cuload::impl {

/// Returns why the system's loader gets no usable file of this name, or nothing if it gets one.
std::optional<Diagnosis> check_file_named(const Machine& machine, const std::string& name);

}  // namespace cuload::impl
