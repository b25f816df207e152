// What the wheels of an environment ask of each other.
#pragma once

#include <functional>

#include "targets/packages/requirements.hpp"

namespace cuload::impl {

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

}  // namespace cuload::impl
