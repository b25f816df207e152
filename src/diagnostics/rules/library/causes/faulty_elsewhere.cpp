#include "diagnostics/fixes/fault_fixes.hpp"
#include "diagnostics/rules/library/cause.hpp"
#include "support/lists.hpp"

namespace cuload::impl {

std::optional<Cause> faulty_elsewhere(const FailedSearch& search) {
  const Candidate* copy = first_where(search.candidates, [&](const Candidate& each) {
    return each.fault && each.fault->kind != FaultKind::absent &&
           search.machine.binaries().header(each.copy.path).bits != 32;
  });
  const bool is_other_dependency =
      search.wanted.need.library == nullptr && !search.fault.asked_by.empty();
  if (copy == nullptr || !copy->fault || is_other_dependency) return std::nullopt;
  const Fault& fault = *copy->fault;
  Strings evidence = search.evidence_for(fault);
  evidence.push_back(
      text("the loader finds no {}, and this is the only copy elsewhere", search.fault.name));
  return make_diagnosis(code_of(fault.kind), fault.sentence() + ".", evidence,
                        fixes_for(search.context, fault, search.wanted, false));
}

}  // namespace cuload::impl
