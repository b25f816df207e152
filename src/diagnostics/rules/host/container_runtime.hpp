// Whether a host's container engine can give its containers the GPU.
#pragma once

#include "diagnostics/fixes/context.hpp"

namespace cuload::impl {

/// Returns nothing where there is no engine or no driver, or the toolkit is in order.
std::optional<Diagnosis> container_runtime_fault(const Machine& machine);

}  // namespace cuload::impl
