// A library that the package links to is absent, out of its reach or unfit. The causes are those of
// any search.
#include "diagnostics/rules/library/problems.hpp"
#include "diagnostics/rules/package/moves.hpp"

namespace cuload::impl {

Diagnoses unreachable_libraries(const Context& context) {
  const Extension& extension = extension_of(context);
  // The machine's own rules speak for the driver, unless this package asks more of it.
  Strings explained = libraries_left_out(context);
  const Problem* driver = context.found.problem_about(std::string(driver_library().name));
  if (driver != nullptr && driver->fault.kind != FaultKind::too_old) {
    explained.push_back(driver->subject());
  }
  const BinaryLoad* grave = breaking_load(context, [](const BinaryLoad&) { return true; });
  Diagnoses diagnoses = explain_problems(context, explained);
  std::erase_if(diagnoses,
                [&](const Diagnosis& each) { return each.finding.severity != Severity::error; });
  for (Diagnosis& each : diagnoses) {
    each.finding.summary =
        text("For {}: {}", context.target.package().title(), each.finding.summary);
    if (grave == nullptr && each.finding.library != driver_library().name && !extension.is_asked) {
      each.finding.severity = Severity::note;
    }
  }
  if (!diagnoses.empty() || grave == nullptr ||
      grave->fault->name == driver_file_name(context.machine.platform())) {
    return diagnoses;
  }
  const Fault& fault = *grave->fault;
  return {make_finding(
      code_of(fault.kind), text("For {}: {}.", context.target.package().title(), fault.sentence()),
      {text("{} cannot load without it", grave->path)},
      {advice("Install the package that has it, in the release that this one was built for.")})};
}

}  // namespace cuload::impl
