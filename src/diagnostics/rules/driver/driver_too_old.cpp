#include "catalog/releases.hpp"
#include "diagnostics/fixes/driver_fixes.hpp"
#include "diagnostics/fixes/other_build.hpp"
#include "diagnostics/fixes/versions.hpp"
#include "diagnostics/rules/rule.hpp"
#include "machine/hardware.hpp"
#include "machine/patterns.hpp"
#include "search/release.hpp"

namespace cuload::impl {
namespace {

/// A forward-compatibility driver that is installed, allowed here, and new enough.
Plan through_compat_driver(const Context& context, Version cuda) {
  const Machine& machine = context.machine;
  for (const std::string_view pattern : compat_driver_folders) {
    for (const std::string& folder : folders_matching(machine, pattern)) {
      Plan change = prepending(machine, {folder});
      const Machine changed = simulate(change, machine);
      const Resolution after = resolve(changed, context.target);
      const Resolved* driver = after.find(driver_library());
      if (driver == nullptr || after.problem_about("cuda") != nullptr ||
          kernel_gpus(machine).empty()) {
        continue;
      }
      change.summary =
          text("Use the forward-compatibility driver in {}, which data-centre GPUs allow.", folder);
      if (driver_runs(cuda_of_driver(version_of(changed, driver->path)), cuda)) return change;
    }
  }
  return {};
}

}  // namespace

Diagnoses driver_too_old(const Context& context) {
  const Version supported = driver_cuda(context);
  const Version cuda = context.found.cuda;
  if (!supported.known() || !cuda.known() || driver_runs(supported, cuda)) return {};
  const Version least = least_driver_for(cuda, context.machine.platform());
  const Version version = driver_version(context);
  Diagnosis diagnosis = make_diagnosis(
      "driver-too-old",
      text("CUDA {} needs {}, but this driver{}{} supports CUDA {} at most.",
           cuda.major >= 11 ? Version{cuda.major}.str() : cuda.str(),
           least.known() ? text("driver {} or newer", least.str()) : "a newer driver",
           version.known() ? ", " + version.str() : "", version.known() ? "," : "",
           supported.str()));
  if (const Plan compat = through_compat_driver(context, cuda); !compat.empty()) {
    diagnosis.plans = {compat};
  }
  append(diagnosis.plans,
         other_build_or(
             context,
             download_advice(text("Use a build of the program for CUDA {}, which this driver runs.",
                                  supported.major))));
  diagnosis.plans.push_back(newer_driver_fix(context, least));
  return {about(text("CUDA {} on {}", cuda.major >= 11 ? Version{cuda.major}.str() : cuda.str(),
                     version.str()),
                diagnosis)};
}

}  // namespace cuload::impl
