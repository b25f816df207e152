// Warns of what the system's loader would get wrong, where cuload's own gets it right.
#include "diagnostics/rules/library/problems.hpp"
#include "diagnostics/rules/rule.hpp"
#include "search/release.hpp"

namespace cuload::impl {

Diagnoses ordinary_programs(const Context& context) {
  if (!context.request.warns_for_ordinary_programs || !context.target.uses_cuload() ||
      !context.target.file().empty()) {
    return {};
  }
  Target ordinary = context.target;
  ordinary.subject = StatedNeeds{.by_system = true};
  // Such a program is linked against the releases that were found, and only against those.
  std::erase_if(ordinary.needs, [&](Need& need) {
    const Resolved* resolved = context.found.find(*need.library);
    const auto known = resolved != nullptr && !resolved->files.empty()
                           ? identify_file(context.machine, resolved->path)
                           : std::nullopt;
    if (known && !need.version.known()) need.version = {known->suffix.major};
    return !known;
  });
  Strings explained = libraries_left_out(context);
  for (const Problem& problem : context.found.problems) explained.push_back(problem.subject());
  const Machine machine = after(context.machine, context.earlier);
  Diagnoses diagnoses =
      explain_problems({machine, ordinary, resolve(machine, ordinary), context.request}, explained);
  std::erase_if(diagnoses, [](const Diagnosis& each) { return each.severity == Severity::note; });
  for (Diagnosis& each : diagnoses) {
    each.severity = Severity::warning;
    each.evidence.emplace_back(
        "cuload's own loader gets past this; an ordinarily linked program does not");
  }
  return diagnoses;
}

}  // namespace cuload::impl
