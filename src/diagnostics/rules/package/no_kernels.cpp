#include "catalog/releases.hpp"
#include "diagnostics/fixes/driver_fixes.hpp"
#include "diagnostics/fixes/versions.hpp"
#include "diagnostics/fixes/wheels.hpp"
#include "diagnostics/rules/gpu/gpu_kinds.hpp"
#include "diagnostics/rules/package/moves.hpp"
#include "search/gpu_fit.hpp"
#include "search/release.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"
#include "targets/packages/pins.hpp"

namespace cuload::impl {
namespace {

/// A package that another compiled one brings along is often its back end for some GPUs only.
bool is_one_of_several_back_ends(const Context& context) {
  const Extension& extension = extension_of(context);
  if (any_where(extension.frameworks, [&](const Target& each) {
        return is_companion(extension.name(), each.package().framework->name);
      })) {
    return false;
  }
  const auto asks_for_it = [&](const Pin& pin) { return pin.wanted.name == extension.name(); };
  return first_pin(context.machine, asks_for_it).has_value();
}

}  // namespace

Diagnoses no_kernels(const Context& context) {
  const Machine& machine = context.machine;
  const Extension& extension = extension_of(context);
  const Version newest_ptx = ptx_of_driver(driver_cuda(context));
  Diagnoses diagnoses;
  for (const ObservedDevice* device : gpu_kinds(machine)) {
    // A package with a binary for each kind of GPU needs only one that fits.
    Fit best = Fit::none;
    Strings evidence;
    for (const BinaryLoad& load : extension.loads) {
      for (const std::string& file : load.fault ? Strings{} : load.files) {
        if (identify_file(machine, file) ||
            !is_inside(machine.files.real_path(file),
                       machine.files.real_path(extension.distribution.wheel.home)) ||
            machine.binaries().gpu_code(file).empty()) {
          continue;
        }
        best = std::min(best,
                        fit_of(machine.binaries().gpu_code(file), device->capability, newest_ptx));
        if (evidence.size() < 3) {
          add_once(evidence, text("{} has {}", file_name(file),
                                  list_code(machine.binaries().gpu_code(file))));
        }
      }
    }
    if (evidence.empty() || best < Fit::ptx_too_new) continue;
    const std::string title = context.target.package().title();
    const std::string summary = text(
        "Build it with TORCH_CUDA_ARCH_LIST={0}.{1} or CUDAARCHS={0}{1}, if it supports this GPU.",
        device->capability.major, device->capability.minor);
    Diagnosis finding = make_diagnosis(
        "gpu-unsupported",
        text("{}, and {} has no code for it.", describe_gpu(machine, *device), title), evidence,
        {extension.distribution.is_folder()
             ? advice("Use a build that has code for this GPU.")
             : rebuilding_fix(context, summary,
                              {{"TORCH_CUDA_ARCH_LIST", device->capability.str()},
                               {"CUDAARCHS", replace_all(device->capability.str(), ".", "")}})});
    finding.subject = text("{} on {}", title, device->capability.str());
    if (best == Fit::ptx_too_new) {
      set_code(finding, "ptx-too-new");
      finding.summary =
          text("{}. {} has only PTX for it, and newer PTX than this driver compiles ({}).",
               describe_gpu(machine, *device), title, newest_ptx.str());
      finding.plans.push_back(newer_driver_fix(context, {}));
    }
    finding.device = device->index;
    if (!extension.is_asked && is_one_of_several_back_ends(context)) {
      finding.severity = Severity::note;
    }
    diagnoses.emplace_back(std::move(finding));
  }
  spare_unneeded_gpus(context, diagnoses);
  return diagnoses;
}

}  // namespace cuload::impl
