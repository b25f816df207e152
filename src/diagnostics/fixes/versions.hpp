// The versions that the target would run with.
#pragma once

#include "diagnostics/fixes/context.hpp"

namespace cuload::impl {

bool is_past_tables(Version driver);

/// Returns the version of the driver library that would be loaded, else of the kernel module.
Version driver_version(const Context& context);

/// Returns the newest CUDA that the driver supports.
Version driver_cuda(const Context& context);

/// Returns an unknown version if the library does not load.
Version found_version(const Context& context, std::string_view name);

/// Returns the version of the runtime that was found, else what the target states.
Version runtime_version(const Context& context);

}  // namespace cuload::impl
