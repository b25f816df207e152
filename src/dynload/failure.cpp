#include "dynload/failure.hpp"

#include <map>

#include "catalog/releases.hpp"
#include "catalog/statuses.hpp"
#include "dynload/reported_version.hpp"
#include "dynload/settings.hpp"
#include "machine/hardware.hpp"
#include "report/finding.hpp"
#include "search/places.hpp"
#include "search/searched_places.hpp"
#include "system/locks.hpp"

namespace cuload::impl {
namespace {

constexpr const char* run_check_advice = "Run run_check, which looks further and prints a fix.";

Finding missing_function(const LoadFailure& failure) {
  const LoadedLibrary& loaded = *failure.loaded;
  return make_finding(
      "symbol-missing",
      text("{}{} has no function {}.", loaded.path,
           loaded.version.known() ? text(" is version {}, which", loaded.version.str()) : "",
           failure.function),
      {},
      {fix_in_words(text("Install a release of {} that has it.", failure.library.title)),
       fix_in_words("Where the function is optional, test for it with cuload::has_function.")});
}

Code code_of_absence(const Machine& machine, const Problem& problem) {
  if (problem.fault.place.origin.is_known()) return "library-not-on-search-path";
  if (problem.subject() == driver_library().name ||
      problem.subject() == management_library().name) {
    if (shows_no_gpu(machine)) return "no-gpu";
    return kernel_module_version(machine).known() ? Code("driver-incomplete")
                                                  : Code("driver-not-installed");
  }
  return problem.fault.asked_by.empty() ? Code("library-not-installed")
                                        : Code("dependency-missing");
}

Finding failed_search(const LoadFailure& failure, const Problem& problem) {
  const Fault& fault = problem.fault;
  const Machine& machine = failure.machine;
  Finding finding = make_finding(
      fault.kind == FaultKind::absent ? code_of_absence(machine, problem) : code_of(fault.kind),
      fault.sentence() + ".");
  if (has_code(finding, "no-gpu")) finding.evidence.emplace_back("this machine has no NVIDIA GPU");
  if (!fault.asked_by.empty() && fault.asked_by != fault.file) {
    finding.evidence.push_back(text("{} asks for {}", fault.asked_by, fault.name));
  }
  const SearchFolders override = override_places(machine, failure.library);
  finding.fixes = {
      fix_in_words(
          text("If a suitable {} is in another folder, {}put that folder first in {}.", fault.name,
               override.empty() ? "" : text("take back {} and ", override.front().origin.label()),
               machine.path_variable())),
      fix_in_words(failure.library.declared_files.empty() ? run_check_advice
                                                          : "Install a suitable release.")};
  finding.looked_for = problem.looked_for;
  finding.searched = searched_places(machine, problem.attempts, problem.need.library);
  return finding;
}

/// A program that was built with a newer header of the driver runs on an older driver.
Finding outdated_driver(const LoadFailure& failure) {
  const Version supported = failure.machine.observed.driver_cuda;
  const Version cuda = failure.wanted.cuda;
  if (failure.wanted.needs.front().library->role == Role::driver || !supported.known() ||
      driver_runs(supported, cuda)) {
    return {};
  }
  return make_finding(
      "driver-too-old",
      text("CUDA {} needs a newer driver: this one supports CUDA {} at most.", cuda.major,
           supported.str()),
      {},
      {fix_in_words(text("Use a build of the program for CUDA {}, which this driver runs.",
                         supported.major)),
       fix_in_words(run_check_advice)});
}

struct LastExplanations {
  std::map<const Library*, std::pair<std::string, Finding>> by_library;
};

/// Returns a text that changes with anything that the search met. A folder's time of change shows a
/// file that was added under another name.
std::string signature_of(const LoadFailure& failure) {
  const Machine& machine = failure.machine;
  std::string signature =
      text("{} {} {} {} {}\n", failure.found.cuda.str(), failure.wanted.needs.front().version.str(),
           failure.refusal, failure.function, machine.files.working_folder);
  for (const auto& [name, value] : machine.variables.all) {
    signature.append(name).append(1, '=').append(value).append(1, '\0');
  }
  for (const Problem& problem : failure.found.problems) {
    signature += problem.fault.sentence();
    for (const Attempt& attempt : problem.attempts) {
      const Node& folder = machine.files.entry(attempt.place.folder).node;
      signature += text("\n{} {} {} {} {}", attempt.place.folder, folder.modified, folder.size,
                        folder.mode, attempt.path);
    }
  }
  return signature;
}

}  // namespace

Finding explain_briefly(const LoadFailure& failure) {
  Finding finding;
  if (failure.loaded != nullptr) {
    finding = missing_function(failure);
  } else if (!failure.refusal.empty()) {
    finding = make_finding(code_of_refusal(failure.refusal),
                           text("The system's loader refused {}.", failure.library.title),
                           {failure.refusal}, {fix_in_words(run_check_advice)});
  } else if (const Problem* problem = failure.found.problem_stopping(failure.library)) {
    finding = failed_search(failure, *problem);
  } else if (failure.gave_status) {
    finding = outdated_driver(failure);
  }
  finding.library = failure.library.name;
  return finding;
}

Finding absent_gpu(const Machine& machine) {
  if (machine.observed.driver_works() || !shows_no_gpu(machine)) return {};
  return make_finding("no-gpu", "This machine has no NVIDIA GPU.", {},
                      {fix_in_words("Use a machine that has one.")});
}

Finding explain_status(const NeedSet& wanted) {
  const Library& library = *wanted.needs.front().library;
  const LoadedLibrary* driver = load_unexplained({.needs = {{&driver_library()}}});
  Machine machine = process_machine();
  if (driver != nullptr) {
    Observations& observed = machine.observed;
    observed.driver_path = machine.files.real_path(driver->path);
    int version = 0;
    if (auto* ask = driver->module.function<VersionThroughPointer>("cuDriverGetVersion")) {
      ask(&version);
    }
    observed.driver_cuda = decode_cuda_version(version);
    // Only the runtime's failure shows that the program has asked for the driver to start.
    auto* start = driver->module.function<int(unsigned)>("cuInit");
    if (start != nullptr && &library == &runtime_library()) observed.init_status = start(0);
  }
  Finding finding = absent_gpu(machine);
  if (!finding.code.empty()) return finding;
  return explain({.machine = machine,
                  .wanted = wanted,
                  .found = resolve_with_cuload(machine, wanted),
                  .library = driver_library(),
                  .gave_status = true});
}

Finding explain_once(const LoadFailure& failure) {
  std::string signature = signature_of(failure);
  {
    const Locked<LastExplanations> last;
    const auto& [known, finding] = last->by_library[&failure.library];
    if (known == signature) return finding;
  }
  Finding finding = explain(failure);
  Locked<LastExplanations>()->by_library[&failure.library] = {std::move(signature), finding};
  return finding;
}

}  // namespace cuload::impl
