#include "diagnostics/fixes/fault_fixes.hpp"
#include "diagnostics/rules/library/cause.hpp"
#include "support/paths.hpp"

namespace cuload::impl {

std::optional<Cause> faulty_file(const FailedSearch& search) {
  const Fault& fault = search.fault;
  const Machine& machine = search.machine;
  if (search.is_absent()) return std::nullopt;

  Diagnosis finding =
      make_diagnosis(code_of(fault.kind), fault.sentence() + ".", search.evidence_for(fault));
  const Resolved* better = search.change && search.wanted.need.library != nullptr
                               ? search.change->found.find(*search.wanted.need.library)
                               : nullptr;
  if (better != nullptr && better->path != fault.file && !better->path.empty()) {
    finding.evidence.push_back(text(
        "a suitable copy is {}",
        search.change->candidate != nullptr ? search.change->candidate->copy.path : better->path));
  }
  if (fault.kind == FaultKind::part_missing && parent_of(machine.files.real_path(fault.file)) !=
                                                   machine.files.real_path(parent_of(fault.file))) {
    finding.evidence.push_back(text("it is a link to {}, and looks for its parts beside the link",
                                    machine.files.real_path(fault.file)));
  }
  if (search.change && is_valid_copy(fault.kind)) {
    const Strings met{text("it takes {} instead, which {}", fault.file, fault.reason)};
    if (auto slip = search.change->candidate != nullptr
                        ? search.misdirected(search.change->candidate->copy, met)
                        : std::nullopt) {
      return slip;
    }
    set_code(finding, "shadowed-by-other-copy");
    finding.summary =
        text("{} is found before a suitable copy, and it {}.", fault.file, fault.reason);
  } else {
    finding.plans = fixes_for(search.context, fault, search.wanted, search.change.has_value());
  }
  return finding;
}

}  // namespace cuload::impl
