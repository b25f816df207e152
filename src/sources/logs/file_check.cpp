#include "sources/logs/file_check.hpp"

#include "search/inspect.hpp"
#include "search/process.hpp"
#include "search/searched_places.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"
#include "targets/all_copies.hpp"

namespace cuload::impl {
namespace {

Diagnosis explain_absence(const Machine& machine, const std::string& name) {
  const auto known = identify(name);
  const Platform& platform = machine.platform();
  Strings others;
  for (const FoundCopy& copy :
       find_all_copies(machine, {}, known ? known->library : nullptr, name)) {
    if (library_fault(machine, copy.path)) continue;
    const std::string folder = parent_of(copy.path);
    if (platform.folded(file_name(copy.path)) != platform.folded(name)) {
      add_once(others, path_in(folder, loaded_name(machine, copy.path)));
    } else if (file_name(folder) != "stubs" && file_name(folder) != "compat") {
      Plan change = prepending(machine, {folder});
      change.summary = text("Put that folder first in {}.", machine.path_variable());
      return make_diagnosis(
          "library-not-on-search-path",
          text("{} is installed in {}, where the loader does not look.", name, folder), {},
          {change});
    }
  }
  if (others.empty()) {
    return make_diagnosis("library-not-installed", text("{} is not installed.", name), {},
                          {advice(text("Install the package that has {}.", name))});
  }
  for (std::string& other : others) other.insert(0, "there is ");
  if (name.ends_with(".so")) {
    return make_diagnosis(
        "unversioned-name-missing", text("{} is asked for, and only versioned names exist.", name),
        others, {advice("Install the library's development package, which has that name.")});
  }
  return make_diagnosis(
      "wrong-major-version", text("{} is needed, and only other releases are installed.", name),
      others,
      {advice(text("Install the release that has {}, or use a build of the program "
                   "for the release that is installed.",
                   name))});
}

}  // namespace

std::optional<Diagnosis> check_file_named(const Machine& machine, const std::string& name) {
  const PredictedProcess process(machine);
  const Lookup lookup = process.find(name, std::nullopt);
  if (lookup.found()) return std::nullopt;
  Diagnosis finding =
      lookup.stopped ? make_diagnosis("file-corrupt", process.fault_of(lookup).sentence() + ".", {},
                                      {advice("Reinstall the package that it belongs to.")})
                     : explain_absence(machine, name);
  if (const auto known = identify(name)) finding.library = known->library->name;
  finding.looked_for = name;
  finding.searched = searched_places(machine, lookup.attempts, nullptr);
  return finding;
}

}  // namespace cuload::impl
