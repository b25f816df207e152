#include "diagnostics/rules/library/cause.hpp"
#include "support/paths.hpp"

namespace cuload::impl {

std::optional<Cause> damaged_links(const FailedSearch& search) {
  const Fault& fault = search.fault;
  const bool may_be_a_link = fault.kind == FaultKind::corrupt || fault.kind == FaultKind::absent ||
                             fault.kind == FaultKind::part_missing;
  const auto repair = search.context.request.may_repair && may_be_a_link
                          ? find_repair(search.context, search.problem, search.wanted)
                          : std::nullopt;
  if (!repair) return std::nullopt;
  const MakeLink link = repair->change.all<MakeLink>().front();
  const bool is_damaged = fault.kind == FaultKind::corrupt;
  Diagnosis finding = make_diagnosis(
      "file-corrupt",
      is_damaged ? fault.sentence() + "." : text("The link {} is missing.", link.path),
      {text("the real file, {}, is whole", link.target)});
  if (search.machine.files.allows(parent_of(link.path), Access::write)) {
    return Cause(finding, repair->change);
  }
  finding.plans = {repair->change};
  for (Action& each : finding.plans.front().actions) std::get<MakeLink>(each).needs_root = true;
  return finding;
}

}  // namespace cuload::impl
