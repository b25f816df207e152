#include "diagnostics/rules/rule.hpp"
#include "machine/packages.hpp"

namespace cuload::impl {

/// Two frameworks of one environment ask for different cuDNNs. The fix for either's library would
/// only pass the fault to the other, so this finding stands in its place.
Diagnoses cudnn_conflict(const Context& context) {
  const PythonPackage& install = context.target.package();
  const Library& cudnn = *find_library("cudnn");
  const Requirement* own = install.requirement_for(cudnn);
  if (own == nullptr || install.framework == nullptr || !context.request.target.empty()) return {};

  Diagnoses diagnoses;
  for (const HeldWheel& held : install.held_by_others) {
    const bool same_major = own->least.major == held.least.major;
    const bool share_files = own->name != held.name && same_major;
    const bool pins_differ =
        own->name == held.name && (!same_major || (own->is_exact() && own->least < held.least) ||
                                   (held.is_exact() && held.least < own->least));
    if (!share_files && !pins_differ) continue;

    // Both frameworks come to this, and must say the same.
    HeldWheel one{*own, install.framework, install.title()};
    HeldWheel other = held;
    if (other.framework < one.framework) std::swap(one, other);
    Diagnosis& conflict = diagnoses.emplace_back(make_diagnosis(
        "conflicting-packages",
        text("{} asks for {}{}, and {} for {}{}. One environment holds only one of them.",
             one.holder, one.name, one.specifier, other.holder, other.name, other.specifier),
        {share_files  ? "they are built for different CUDAs, and are written to the same files"
         : same_major ? "the newer one serves both, but pip may go back to the older one"
                      : "installing either removes the other"},
        {advice("Give each framework an environment of its own."),
         advice(text("Choose builds for the same CUDA and cuDNN: run_check advise {} and run_check "
                     "advise {} list them.",
                     one.framework->name, other.framework->name))},
        Severity::warning));
    conflict.subject = text("{} and {}", one.holder, other.holder);
    conflict.library = cudnn.name;
    conflict.is_shared = true;

    const Problem* problem = context.found.problem_about(std::string(cudnn.name));
    if (share_files && problem != nullptr && problem->severity == Severity::error &&
        !problem->fault.file.empty() &&
        (code_of(problem->fault.kind) == Code("built-for-other-cuda") ||
         owners_of(context.machine, problem->fault.file).size() > 1)) {
      conflict.severity = Severity::error;
      conflict.evidence.push_back(text("for {}: {}.", install.title(), problem->fault.sentence()));
    }
  }
  return diagnoses;
}

}  // namespace cuload::impl
