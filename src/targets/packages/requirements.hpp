// Which packages a wheel asks for, read from its metadata.
#pragma once

#include <functional>

#include "machine/packages.hpp"
#include "targets/target.hpp"

namespace cuload::impl {

/// Returns the requirements that hold on this machine, with or without an extra.
std::vector<Requirement> all_requirements(const Machine& machine, const Package& wheel);

/// Returns those on NVIDIA's wheels. This includes what it asks for through the wheel cuda-toolkit,
/// which holds only requirements.
std::vector<Requirement> nvidia_requirements(const Machine& machine, const Package& wheel);

/// Returns the names of the packages that one requires, at any depth, and its own.
std::set<std::string> required_by(const Machine& machine, const std::string& name);

/// What an installed wheel asks of another, whatever its extras.
struct Pin {
  Package holder;
  Requirement wanted;
  bool is_broken;  ///< The other is installed, in a release that does not meet it.
};

/// Returns the first of the environment's that matches. A snapshot keeps that one only.
std::optional<Pin> first_pin(const Machine& machine,
                             const std::function<bool(const Pin&)>& matches);

/// Returns whether conda put the wheel's files there.
bool is_condas(const Machine& machine, const Package& wheel);

}  // namespace cuload::impl
