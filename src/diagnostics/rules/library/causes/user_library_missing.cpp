// A library that the program declares with CULOAD_LIBRARY is asked for by the program itself, and
// is no dependency.
#include "diagnostics/rules/library/cause.hpp"
#include "support/lists.hpp"

namespace cuload::impl {

std::optional<Cause> user_library_missing(const FailedSearch& search) {
  const Library* library = search.problem.need.library;
  if (library == nullptr || !contains(library->declared_files, search.fault.name)) {
    return std::nullopt;
  }
  const SearchFolder& override = search.fault.place;
  const std::string& names = search.problem.looked_for;
  const bool is_overridden = override.origin.is_known();
  return make_diagnosis(
      "library-not-installed",
      is_overridden ? text("{} names {}, which has no {}, and no other folder is tried.",
                           override.origin.label(), override.folder, names)
                    : text("{} is not installed.", library->title),
      search.who_asked(),
      {advice(text("Install the package that has {}.", names)),
       advice(text("If it is in a folder that was not searched, name that folder in {}.",
                   is_overridden
                       ? override.origin.label()
                       : override_variable(*library) + " or " + search.machine.path_variable()))});
}

}  // namespace cuload::impl
