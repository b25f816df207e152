#include "diagnostics/rules/library/cause.hpp"
#include "support/lists.hpp"

namespace cuload::impl {

std::optional<Cause> already_loaded(const FailedSearch& search) {
  const Fault& fault = search.fault;
  if (!fault.place.origin.is(OriginKind::loaded) ||
      (!identify(fault.name) && fault.kind != FaultKind::not_the_override)) {
    return std::nullopt;
  }
  if (fault.kind == FaultKind::part_missing || fault.kind == FaultKind::kernel_mismatch ||
      search.is_absent()) {
    return std::nullopt;
  }
  Plans fixes{
      advice("Make whatever loads it first use a suitable copy, or load this library through "
             "cuload before that.")};
  if (const Candidate* good =
          first_where(search.candidates, [](const Candidate& each) { return each.suitable(); });
      good != nullptr && !search.change && !search.machine.is_windows()) {
    fixes.insert(fixes.begin(),
                 by_hand({text("Start the program with {} loaded first.", good->copy.path),
                          {SetVariable{SetVariable::Kind::prepend, std::string(preload_variable),
                                       good->files}}}));
  }
  return make_diagnosis(
      "other-copy-already-loaded",
      text("This process has already loaded {}, which {}.", fault.file, fault.reason),
      {"two copies of one library do not mix"}, fixes);
}

}  // namespace cuload::impl
