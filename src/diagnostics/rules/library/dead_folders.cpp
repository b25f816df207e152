#include "diagnostics/rules/rule.hpp"
#include "support/lists.hpp"

namespace cuload::impl {
namespace {

bool is_searched_by_target(const Context& context, const std::string& dead_folder) {
  return any_where(context.found.libraries, [&](const Resolved& resolved) {
    return any_where(resolved.attempts, [&](const Attempt& attempt) {
      const Entry& entry = context.machine.files.entry(attempt.place.folder);
      return entry.kind == EntryKind::unresponsive && entry.real_path == dead_folder;
    });
  });
}

}  // namespace

Diagnoses dead_folders(const Context& context) {
  Diagnoses diagnoses;
  for (const std::string& folder : context.machine.files.avoided()) {
    const Machine machine = after(context.machine, diagnoses);
    const Plan change = dropping(machine, machine.path_variable(), folder);
    const Plan fix =
        change.empty()
            ? advice("Bring the mount back, or take the folder out of the settings that name it.")
            : change;
    diagnoses.push_back(about(
        folder,
        make_diagnosis(
            "path-timed-out",
            text("{} does not answer, so a program that looks there hangs.", folder), {}, {fix},
            !change.empty() || is_searched_by_target(context, folder) ? Severity::error
                                                                      : Severity::warning)));
  }
  return diagnoses;
}

}  // namespace cuload::impl
