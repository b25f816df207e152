// The hardware, the kernel module, the container, and the driver's version.
#pragma once

#include <optional>

#include "diagnostics/inquiry.hpp"

namespace cuload::impl {

/// That of the library that would be loaded, else of the kernel module.
Version driver_version(const Inquiry& inquiry);

/// The newest CUDA that the driver supports.
Version driver_cuda(const Inquiry& inquiry);

/// Why no driver could reach a GPU here, whichever library were loaded.
std::optional<Finding> unreachable_gpu(const Inquiry& inquiry);

/// The kernel's side works, and there is no libcuda to go with it.
Finding missing_driver_library(const Inquiry& inquiry, const Fault& fault);

/// Faults of a driver that is there: access, services, and its version against CUDA's.
/// `gpu_too_old` holds back the advice to upgrade a driver that could not help.
Diagnoses diagnose_driver(const Inquiry& inquiry, bool gpu_too_old);

/// `least` may be unknown.
Fix newer_driver_fix(const Inquiry& inquiry, Version least);

}  // namespace cuload::impl
