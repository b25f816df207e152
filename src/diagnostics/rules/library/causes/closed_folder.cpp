#include "diagnostics/fixes/fault_fixes.hpp"
#include "diagnostics/rules/library/cause.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {

/// The library may well be in it, but nothing can be seen of a folder that is closed.
std::optional<Cause> closed_folder(const FailedSearch& search) {
  const Attempt* closed = first_where(search.problem.attempts, [&](const Attempt& each) {
    return (each.place.named_by_user || each.place.origin.is(OriginKind::cache)) &&
           search.machine.files.entry(path_in(each.place.folder, search.fault.name)).kind ==
               EntryKind::denied;
  });
  if (closed == nullptr) return std::nullopt;
  const Fault fault{
      FaultKind::unreadable, search.fault.name,
      search.machine.files.entry(path_in(closed->place.folder, search.fault.name)).real_path};
  return make_diagnosis("permission-denied",
                        text("{} was not found, and this user may not enter {}, which {} names.",
                             search.fault.name, closed->place.folder, closed->place.origin.label()),
                        search.who_asked(), fixes_for(search.context, fault, search.wanted, false));
}

}  // namespace cuload::impl
