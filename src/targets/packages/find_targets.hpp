// Reads targets from programs, libraries and packages. None of them is ever run.
#pragma once

#include "targets/request.hpp"
#include "targets/target.hpp"

namespace cuload::impl {

// Both functions throw std::invalid_argument if there is no such thing to judge.

/// `what` is a path if it has a slash, else a framework's name.
Target installed_target(const Machine& machine, const std::string& what);

struct FoundTargets {
  std::vector<Target> judged;
  std::vector<Target>
      unjudged{};  ///< Builds without CUDA that are a choice, since another framework has it.
  std::vector<Target> packages{};  ///< Ordinary packages, or an application.
};

/// Returns what the request names, else the environment's frameworks, else the default needs.

FoundTargets find_targets(const Machine& machine, const Request& request);

/// Returns the interpreter of the project around the working folder, or an empty string.
std::string project_python(const Machine& machine);

/// Returns the interpreter that the request means if that is not the active one, else an empty
/// string. It is that of the file or folder which the request names, or the project's where the
/// active one has nothing to judge.
std::string python_for(const Machine& machine, const Request& request);

}  // namespace cuload::impl
