// What every rule is given, and what it gives back. A rule is a pure function of its context.
#pragma once

#include <optional>
#include <span>

#include "plan/simulate.hpp"
#include "report/finding.hpp"
#include "targets/request.hpp"
#include "targets/target.hpp"

namespace cuload::impl {

/// A finding whose fixes are still plans. Until the check ends, an ignored one keeps its severity.
struct Diagnosis : Finding {
  Plans plans{};  ///< Alternatives, the least invasive first.

  /// With the code, this is its key: findings with one key are the same fault. Where a rule gives
  /// none, it is the package or the library that the finding is about.
  std::string subject{};

  std::string binary{};            ///< Of a package: the file that fails to load for this.
  bool is_shared = false;          ///< It is about several frameworks, and so belongs to none.
  std::optional<size_t> amends{};  ///< It takes the place of this one of `Context::earlier`.

  [[nodiscard]] bool is_error() const { return severity == Severity::error; }
  [[nodiscard]] bool is_same(const Diagnosis& other) const {
    return code == other.code && subject == other.subject;
  }

  /// Returns its first plan, if that only sets variables and makes links. Else an empty one.
  [[nodiscard]] Plan change() const {
    return !plans.empty() && plans.front().is_local() ? plans.front() : Plan{};
  }
};

using Diagnoses = std::vector<Diagnosis>;

inline Diagnosis make_diagnosis(Code code, std::string summary, Strings evidence = {},
                                Plans plans = {}, Severity severity = Severity::error) {
  return {make_finding(code, std::move(summary), std::move(evidence), {}, severity),
          std::move(plans)};
}

inline Diagnosis about(std::string subject, Diagnosis diagnosis) {
  diagnosis.subject = std::move(subject);
  return diagnosis;
}

/// What a rule gives for something that it cannot judge. The report lists it as not checked.
inline Diagnosis not_checked(std::string what) { return make_diagnosis({}, std::move(what)); }

/// For a look at the machine that no user has asked for.
const Request& plain_request();

struct Context {
  const Machine& machine;
  const Target& target;
  const Resolution& found;  ///< What the target's loader comes to on that machine.
  const Request& request = plain_request();
  std::span<const Diagnosis> earlier{};  ///< What the rules before this one gave.
  Topic explained = Topic::none;         ///< What their errors account for.
};

/// Returns the machine as the changes of these diagnoses leave it.
inline Machine after(Machine machine, std::span<const Diagnosis> diagnoses) {
  for (const Diagnosis& each : diagnoses) machine = simulate(each.change(), std::move(machine));
  return machine;
}

}  // namespace cuload::impl
