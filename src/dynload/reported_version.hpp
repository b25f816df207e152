#pragma once

#include <cuload/version.hpp>

#include "catalog/libraries.hpp"
#include "system/modules.hpp"

namespace cuload::impl {

// The signatures of the styles in catalog/libraries.hpp.
using VersionThroughPointer = int(int*);
using VersionByProperty = int(int, int*);
using VersionInTwoParts = int(int*, int*);
using VersionAsResult = size_t();
using VersionAsInt = int();

/// As CUDA and its driver count: 12040 is 12.4.
Version decode_cuda_version(int code);

/// As cuDNN and NCCL count: 8907 is 8.9.7, and 91002 is 9.10.2.
Version decode_release_version(size_t code);

/// Asks a loaded library, never in a way that initialises the driver. `major` is its soname's.
Version reported_version(const Module& module, const Library& library, int major);

}  // namespace cuload::impl
