// The full explanation of a failed load. The core archive has dynload/explain.cpp instead.
#include "catalog/releases.hpp"
#include "diagnostics/diagnose.hpp"
#include "diagnostics/fixes/driver_fixes.hpp"
#include "diagnostics/fixes/package_fixes.hpp"
#include "diagnostics/rules/probe/step_failure.hpp"
#include "dynload/failure.hpp"
#include "plan/render.hpp"
#include "search/release.hpp"
#include "targets/host_bounds.hpp"

namespace cuload::impl {
namespace {

/// Adds what the program was built with, and how to get such a release.
Finding with_newer_release(const LoadFailure& failure, const Target& target) {
  Finding finding = explain_briefly(failure);
  const Library& library = failure.library;
  if (!library.declared_files.empty()) return finding;
  const Machine machine = bounded_for_host(failure.machine);
  const Context context{machine, target, failure.found};
  const Version loaded = failure.loaded->version;
  const Need& need = target.needs.front();
  const Version built = library.role == Role::addon ? need.built_against : target.cuda;
  finding.evidence.push_back(text("the program was built with the headers of {} {}",
                                  library.role == Role::addon ? library.title : "CUDA",
                                  built.str()));
  const Plan plan =
      library.role == Role::driver
          ? newer_driver_fix(context, {})
          : newer_release_fix(
                context, {need, target.cuda, names_for(need, target.cuda, machine.platform()), ""},
                failure.loaded->path, loaded,
                release_declaring(loaded, failure.headers, target.cuda));
  finding.fixes.front() = render(plan, machine, user_shell(machine));
  return finding;
}

/// For a driver whose file is sound.
Finding explain_sound_driver(const LoadFailure& failure, const Target& target) {
  const Machine machine = bounded_for_host(failure.machine);
  const Context context{machine, target, failure.found};
  if (auto reason = first_error_about(
          context, Topic::presence | Topic::driver | Topic::driver_version | Topic::devices)) {
    return finished(machine, std::move(*reason));
  }
  Finding finding = explain_briefly(failure);
  if (!finding.fixes.empty()) {
    finding.fixes.back() =
        render(newer_driver_fix(context, least_driver_for(target.cuda, machine.platform())),
               machine, user_shell(machine));
  }
  return finding;
}

}  // namespace

Finding explain(const LoadFailure& failure) {
  const Machine& machine = failure.machine;
  const Library& library = failure.library;
  Target target = stated_target({failure.found.cuda, failure.wanted.needs});
  if (failure.loaded != nullptr) return with_newer_release(failure, target);
  if (!failure.refusal.empty()) {
    return finished(machine, explain_failure({machine, target, failure.found},
                                             {.kind = FailureKind::load_error,
                                              .step = "load",
                                              .library = std::string(library.name),
                                              .detail = failure.refusal}));
  }
  if (failure.gave_status && failure.found.problem_stopping(library) == nullptr) {
    return explain_sound_driver(failure, target);
  }
  // The loader chose among the CUDAs that it can reach, and the user may mean one that it cannot.
  if (!failure.wanted.cuda.known() && target.cuda.known()) {
    target.cuda = choose_cuda_widely(machine, target.needs);
  }
  const Finding finding = explain_failed_load(machine, target, library);
  return finding.code.empty() ? explain_briefly(failure) : finding;
}

}  // namespace cuload::impl
