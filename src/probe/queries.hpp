// Level load: what the driver, NVML and the libraries say of themselves.
#pragma once

#include "probe/caller.hpp"

namespace cuload::impl {

void ask_driver(Caller& call);

/// NVML lists GPUs that CUDA hides or cannot start, and leaves the process free to fork.
void ask_nvml(Caller& call);

void load_library(Caller& call, const std::string& name);

}  // namespace cuload::impl
