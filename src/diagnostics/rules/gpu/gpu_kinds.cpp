#include "diagnostics/rules/gpu/gpu_kinds.hpp"

#include <algorithm>

#include "catalog/releases.hpp"
#include "diagnostics/fixes/other_build.hpp"
#include "diagnostics/fixes/versions.hpp"
#include "support/lists.hpp"

namespace cuload::impl {

std::vector<const ObservedDevice*> gpu_kinds(const Machine& machine) {
  std::vector<const ObservedDevice*> kinds;
  for (const ObservedDevice& device : machine.observed.devices) {
    const auto is_alike = [&](const ObservedDevice* each) {
      return each->capability == device.capability;
    };
    if (device.capability.known() && !any_where(kinds, is_alike)) kinds.push_back(&device);
  }
  return kinds;
}

std::string describe_gpu(const Machine& machine, const ObservedDevice& device) {
  return text("{} has compute capability {}",
              machine.observed.assumed ? "The GPU" : text("GPU {} ({})", device.index, device.name),
              device.capability.str());
}

Plans other_cuda_plans(const Context& context, const ObservedDevice& device) {
  const Architecture* architecture = find_architecture(device.capability);
  if (Plans others = other_build_plans(context); !others.empty()) return others;
  Plan fix = download_advice("Use a build that has code for this GPU.");
  if (architecture == nullptr) return {fix};
  if (has_dropped(context.found.cuda, device.capability)) {
    fix.summary = text("Use a build for CUDA {0}; for wheels, those marked cu{0}.",
                       architecture->last_cuda.major);
  } else if (runtime_version(context) < architecture->first_cuda) {
    fix.summary = text("Use a build for CUDA {} or newer.", architecture->first_cuda.str());
  }
  return {fix};
}

void spare_unneeded_gpus(const Context& context, Diagnoses& diagnoses) {
  const std::vector<ObservedDevice>& devices = context.machine.observed.devices;
  std::vector<Version> failed;
  for (const ObservedDevice& device : devices) {
    const auto fails_it = [&](const Diagnosis& each) {
      return each.device == device.index && each.severity == Severity::error;
    };
    if (has_dropped(context.found.cuda, device.capability) || any_where(diagnoses, fails_it)) {
      failed.push_back(device.capability);
    }
  }
  const auto usable =
      std::count_if(devices.begin(), devices.end(),
                    [&](const ObservedDevice& each) { return !contains(failed, each.capability); });
  for (Diagnosis& each : diagnoses) {
    if (usable >= context.target.gpus && each.device != devices.front().index) {
      each.severity = std::max(each.severity, Severity::warning);
    }
  }
}

}  // namespace cuload::impl
