#include "diagnostics/fixes/fault_fixes.hpp"
#include "diagnostics/rules/library/problems.hpp"
#include "diagnostics/rules/rule.hpp"

namespace cuload::impl {

Diagnoses overlapping_wheels(const Context& context) {
  Diagnoses diagnoses;
  for (const Resolved& resolved : context.found.libraries) {
    // Only pip lets packages overlap.
    if (resolved.files.empty() || !resolved.needed_directly ||
        resolved.need.library->role == Role::driver ||
        is_shared_fault(context, *resolved.need.library) ||
        !has_text(resolved.path, "-packages/")) {
      continue;
    }
    const std::vector<Package> owners = owners_of(context.machine, resolved.path);
    if (owners.size() < 2) continue;
    Diagnosis& finding = diagnoses.emplace_back(conflict_finding(
        context, owners, "the files now on disk fit, until either package is changed"));
    finding.severity = Severity::note;
    finding.library = resolved.need.library->name;
  }
  return diagnoses;
}

}  // namespace cuload::impl
