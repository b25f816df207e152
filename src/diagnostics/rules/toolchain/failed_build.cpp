// A real compile catches what the files did not show.
#include "catalog/log_messages.hpp"
#include "diagnostics/rules/toolchain/tools.hpp"
#include "support/lists.hpp"

namespace cuload::impl {

Diagnoses failed_build(const Context& context) {
  const StepFailure* failure =
      first_where(context.machine.observed.failures,
                  [](const StepFailure& each) { return each.step == build_step; });
  // The files have already shown why, if there is an error.
  if (failure == nullptr ||
      any_where(context.earlier, [](const Diagnosis& each) { return each.is_error(); })) {
    return {};
  }
  const auto known = message_of_build(failure->output);
  Diagnosis finding =
      make_diagnosis(known ? known->code : Code("call-failed"),
                     text("{} failed{}.", failure->call,
                          known ? text(": {}", known->meaning) : " with " + failure->detail));
  for (const std::string& line : words(failure->output, "\r\n")) {
    if (finding.evidence.size() < 3 &&
        fits_any(lower(line), "*error* *fatal* *cannot* *not?found*")) {
      finding.evidence.push_back("it printed: " + line);
    }
  }
  if (has_code(finding, "host-compiler-unsupported")) {
    const int major = compilers_of(context).host.version.major;
    return {with_other_gcc(context, finding, major > 0 ? major - 1 : -1)};
  }
  finding.plans = {advice(known ? std::string(find_finding_kind(finding.code)->remedy)
                                : "Mend what it prints, or install the toolkit again.")};
  return {finding};
}

}  // namespace cuload::impl
