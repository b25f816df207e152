// What a loader comes to. The loader, its exception and run_check all work from this.
#pragma once

#include <cuload/report.hpp>
#include <string>
#include <vector>

#include "machine/machine.hpp"
#include "search/fault.hpp"
#include "search/need.hpp"

namespace cuload::impl {

/// Where a loader ended up for one library.
struct Resolved {
  Need need;
  Strings names{};
  std::vector<Attempt> attempts{};
  std::string path{};  ///< The copy that it takes, usable or not; empty where it takes none.
  SearchFolder place{};
  Strings files{};  ///< To load, in this order, for the library to work. Empty where it cannot.
  bool needed_directly = true;
};

struct Problem {
  Fault fault;
  Need need{};  ///< The library of NVIDIA's that cannot work because of it, where there is one.
  Severity severity = Severity::error;
  std::string looked_for{};
  std::vector<Attempt> attempts{};

  /// Returns what is at fault: one of NVIDIA's packages, or else a file name. A subject has one
  /// problem.
  [[nodiscard]] std::string subject() const;
};

struct Resolution {
  Version cuda;                     ///< Not known where neither the target nor its files say.
  std::vector<Resolved> libraries;  ///< The driver's included.
  std::vector<Problem> problems;
  Strings other_files;  ///< The rest of what the target loads, itself included.

  [[nodiscard]] const Resolved* find(const Library& library) const;
  [[nodiscard]] const Problem* problem_about(const std::string& subject) const;

  /// Returns null if the library, which must be among `libraries`, would load.
  [[nodiscard]] const Problem* problem_stopping(const Library& library) const;

  /// Keeps the more severe where the subject already has a problem.
  void add(Problem problem);
};

/// Runs cuload's own search, for the driver and then for each need.
Resolution resolve_with_cuload(const Machine& machine, const NeedSet& wanted);

/// Returns a warning if the library is older than the headers that `subject` was built with, else
/// an empty string.
std::string older_than_built_against(const Machine& machine, const Resolved& resolved,
                                     std::string_view subject = "The program");

/// NVIDIA's libraries open the driver by name. True where none was chosen to be loaded before them,
/// and the file that they would then get crashes or hangs the process.
bool driver_is_hazard(const Machine& machine, const Resolution& resolution);

}  // namespace cuload::impl
