// What the rules about GPU code share. GPUs of one compute capability are of one kind, and get one
// finding.
#pragma once

#include "diagnostics/fixes/context.hpp"

namespace cuload::impl {

/// Returns the first GPU of each kind.
std::vector<const ObservedDevice*> gpu_kinds(const Machine& machine);

/// Returns the start of a summary: "GPU 0 (A10) has compute capability 8.6".
std::string describe_gpu(const Machine& machine, const ObservedDevice& device);

Plans other_cuda_plans(const Context& context, const ObservedDevice& device);

/// An old card that only drives the screen is no failure. This makes a warning of each error whose
/// GPU is neither the default nor needed.
void spare_unneeded_gpus(const Context& context, Diagnoses& diagnoses);

}  // namespace cuload::impl
