// Which packages a wheel asks for, read from its metadata.
#pragma once

#include "machine/packages.hpp"
#include "targets/target.hpp"

namespace cuload::impl {

/// Returns the requirements that hold on this machine, with or without an extra.
std::vector<Requirement> all_requirements(const Machine& machine, const Package& wheel);

/// Returns those on NVIDIA's wheels. This includes what it asks for through the wheel cuda-toolkit,
/// which holds only requirements.
std::vector<Requirement> nvidia_requirements(const Machine& machine, const Package& wheel);

/// Returns whether conda put the wheel's files there.
bool is_condas(const Machine& machine, const Package& wheel);

}  // namespace cuload::impl
