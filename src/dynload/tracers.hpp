// Preloaded libraries, which may stand between a program and the libraries that cuload loads.
#pragma once

#include "machine/machine.hpp"

namespace cuload::impl {

/// Returns the files in this process that LD_PRELOAD or ld.so.preload name, other than NVIDIA's.
/// Another release of those must not answer, as symbol versions ensure for a linked program.
Strings preloaded_files(const Machine& machine);

/// Returns whether one of `preloaded` wraps or calls a function of the file. It then looks for the
/// real one in the global scope, where the file would also replace other modules' own copies.
bool is_traced(const Machine& machine, const Strings& preloaded, const std::string& file);

}  // namespace cuload::impl
