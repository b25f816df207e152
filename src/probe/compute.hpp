// Level compute: work on the GPUs, compared with the same work on the CPU.
#pragma once

#include "probe/caller.hpp"

namespace cuload::impl {

void compute_on(Caller& call, int index);

/// These two use the GPUs that have passed their own steps.
void copy_between_gpus(Caller& call);
void all_reduce(Caller& call);

}  // namespace cuload::impl
