#include "diagnostics/rules/rule.hpp"
#include "search/release.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

/// A second copy that a library opened by name, behind the back of the search.
std::optional<Diagnosis> second_copy(const Context& context, const std::string& mapped) {
  const Machine& machine = context.machine;
  const auto known = identify_file(machine, mapped);
  // WSL's libcuda.so.1 opens the one in Windows's driver store, which has the same soname.
  if (!known || known->library == &management_library() || is_inside(mapped, wsl_folder)) {
    return std::nullopt;
  }
  const std::string* planned = nullptr;
  for (const Resolved& resolved : context.found.libraries) {
    for (const std::string& file : resolved.files) {
      if (machine.files.real_path(file) == machine.files.real_path(mapped)) return std::nullopt;
      if (machine.binaries().header(file).soname == machine.binaries().header(mapped).soname) {
        planned = &file;
      }
    }
  }
  if (planned == nullptr) return std::nullopt;
  const bool differs = version_in_file(machine, mapped) != version_in_file(machine, *planned) ||
                       cuda_major_of(machine, mapped) != cuda_major_of(machine, *planned);
  const Plan change = dropping(machine, machine.path_variable(), parent_of(mapped));
  Diagnosis finding =
      make_diagnosis("mixed-versions", text("{} was mapped as well as {}.", mapped, *planned),
                     {"a library opened it by name while it ran"},
                     {change.empty() ? advice(text("Remove the copy in {}.", parent_of(mapped)))
                                     : by_hand(change)},
                     differs ? Severity::error : Severity::note);
  finding.subject = mapped;
  finding.library = known->library->name;
  return finding;
}

}  // namespace

Diagnoses second_copies(const Context& context) {
  Diagnoses diagnoses;
  for (const std::string& mapped : context.machine.observed.mapped) {
    auto finding = second_copy(context, mapped);
    if (!finding) continue;
    const auto says_it = [&, &said = *finding](const Diagnosis& each) {
      return each.code == said.code && each.library == said.library &&
             each.severity <= said.severity;
    };
    if (!any_where(diagnoses, says_it) && !any_where(context.earlier, says_it)) {
      diagnoses.emplace_back(std::move(*finding));
    }
  }
  return diagnoses;
}

}  // namespace cuload::impl
