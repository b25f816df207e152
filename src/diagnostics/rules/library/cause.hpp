// The cause of one problem of a search. The files in causes/ each name one.
#pragma once

#include <optional>

#include "diagnostics/fixes/change_search.hpp"
#include "diagnostics/rules/rule.hpp"

namespace cuload::impl {

/// One problem, with every copy that bears on it.
struct FailedSearch {
  const Context& context;
  const Machine& machine;
  const Problem& problem;
  const Fault& fault;
  WantedLibrary wanted;
  std::vector<Candidate> candidates{};
  std::optional<VerifiedChange>
      change{};  ///< A change of the environment that removes the problem.

  [[nodiscard]] bool is_absent() const { return fault.kind == FaultKind::absent; }
  [[nodiscard]] std::string wanted_title() const;
  [[nodiscard]] Strings who_asked() const;
  [[nodiscard]] Strings evidence_for(const Fault& of_a_copy) const;

  /// Returns a finding if the user has named the copy's folder, in a way that the loader does not
  /// follow.
  [[nodiscard]] std::optional<Diagnosis> misdirected(const FoundCopy& seen,
                                                     const Strings& evidence) const;
};

/// The change and the install are not among the finding's fixes yet, since other libraries may
/// share them.
struct Cause {
  Cause(Diagnosis its_diagnosis, Plan its_change = {})
      : diagnosis(std::move(its_diagnosis)), change(std::move(its_change)) {}

  Diagnosis diagnosis;
  Plan change;  ///< An empty one stands for that of the search.
  WantedLibrary wanted{};
  bool needs_install = false;
  bool takes_change = true;  ///< False if the search's change would only hide the fault.
};

/// Returns a cause whose fix is to install the wanted library.
inline Cause cured_by_install(Diagnosis finding) {
  Cause cause(std::move(finding));
  cause.needs_install = true;
  return cause;
}

/// Returns the first cause of the table in cause.cpp that applies.
Cause cause_of(const Context& context, const Problem& problem);

}  // namespace cuload::impl
