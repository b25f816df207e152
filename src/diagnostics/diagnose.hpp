// Runs the rules on one target, and turns what they give into a report.
#pragma once

#include "diagnostics/rules/rule.hpp"

namespace cuload::impl {

struct CheckResult {
  Report report{};          ///< It gets its findings and its status from `finish`.
  Diagnoses diagnoses{};    ///< Once it is finished, one for each finding, in their order.
  Plan change{};            ///< The changes that fix the errors and warnings, in a row.
  Strings unfixed{};        ///< The summaries of the errors that `change` leaves.
  bool incomplete = false;  ///< Something that is needed could not be judged.
  bool lacks_gpus = false;  ///< Fewer GPUs than are wanted were shown to work.
};

/// Runs the rules on a target that loads libraries, and says how each layer under it stands. What
/// the probe saw is in `machine.observed`.
CheckResult judge_loading(const Machine& machine, const Target& target, const Request& request,
                          Rules rules);

/// Returns the changes of the diagnoses that are more than notes, in a row.
Plan change_of(std::span<const Diagnosis> diagnoses);

/// Words the plans for the machine and the user's shell, makes notes of what is ignored, puts the
/// gravest findings first, and sets the status.
void finish(const Machine& machine, const Request& request, CheckResult& result);

/// Returns one diagnosis as `finish` would report it.
Finding finished(const Machine& machine, Diagnosis diagnosis,
                 const Request& request = plain_request());

/// Both steps, for one target.
CheckResult diagnose(const Machine& machine, const Target& target, const Request& request,
                     Rules rules = host_rules());

/// Returns the first error of the rules about these topics, or nothing.
std::optional<Diagnosis> first_error_about(Context context, Topic topics);

/// Returns the root cause of one library's failure to load, or an empty finding if it would load.
Finding explain_failed_load(const Machine& machine, const Target& target, const Library& library);

}  // namespace cuload::impl
