#include "diagnostics/fixes/package_fixes.hpp"
#include "diagnostics/rules/library/cause.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {

std::optional<Cause> files_gone(const FailedSearch& search) {
  const Machine& machine = search.machine;
  if (search.wanted.need.library == nullptr) return std::nullopt;
  std::vector<Package> packages;
  for (const std::string& site : sites_near(machine, search.context.target)) {
    append(packages, wheels_in(machine, site));
  }
  if (const std::string conda = machine.variables.get("CONDA_PREFIX"); !conda.empty()) {
    append(packages, conda_packages_in(machine, conda));
  }
  append(packages, nvidia_debs(machine));
  const Requirement* pin =
      search.context.target.package().requirement_for(*search.wanted.need.library);
  std::erase_if(packages,
                [&](const Package& each) {  // A faulty copy elsewhere is only a symptom if the
                                            // target's own wheel should have come first.
                  return !may_hold_nvidia_libraries(each) ||
                         (!search.is_absent() && (pin == nullptr || pin->name != each.name));
                });
  for (const Package& package : packages) {
    for (const std::string& path : libraries_of(machine, package)) {
      const bool is_it = search.wanted.is_named(machine.platform().folded(file_name(path))) ||
                         file_name(path) == search.fault.name;
      const bool was_searched = any_where(search.problem.attempts, [&](const Attempt& each) {
        return machine.files.real_path(each.place.folder) ==
               machine.files.real_path(parent_of(path));
      });
      // Where a working copy is at hand, a hollow package that the loader never meets is not the
      // cause.
      if (!is_it || machine.files.exists(path) ||
          (search.change && !was_searched && search.is_absent())) {
        continue;
      }
      Cause cause = make_diagnosis(
          "package-files-missing",
          text("The {} is recorded as installed, but its files are gone.", describe(package)),
          {text("its record lists {}, which is not there", path)},
          {reinstall_fix(search.context, package)});
      cause.takes_change = pin == nullptr || pin->name != package.name;
      return cause;
    }
  }
  return std::nullopt;
}

}  // namespace cuload::impl
