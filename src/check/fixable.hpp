// Which plans `run_check fix` carries out, and where.
#pragma once

#include "diagnostics/fixes/context.hpp"

namespace cuload::impl {

/// The one environment that `run_check fix` may change.
struct OwnEnvironment {
  Strings roots{};     ///< All that is changed lies in these folders, but for a project's files.
  std::string site{};  ///< Where its wheels go. Empty if it has no Python, or only the user's site.
  std::string own{};   ///< cuload's folder there, for links and the journal.

  [[nodiscard]] bool holds(const Machine& machine, const std::string& path) const;
};

/// Returns that of the active Python, else the active conda environment. It has no roots if there
/// is none that this user may write to, or if the Python is externally managed.
OwnEnvironment own_environment(const Machine& machine);

/// Returns the path of the program that a command starts with, or an empty string.
std::string program_for(const Machine& machine, const Run& run);

/// Returns whether `run_check fix` carries out this plan of the diagnosis. `for_python` says that
/// the targets are Python's packages, for which variables can be kept.
bool is_automatic(const Machine& machine, const Diagnosis& diagnosis, const Plan& plan,
                  bool for_python);

}  // namespace cuload::impl
