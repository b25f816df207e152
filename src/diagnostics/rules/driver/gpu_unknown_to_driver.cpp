#include "catalog/releases.hpp"
#include "diagnostics/fixes/driver_fixes.hpp"
#include "diagnostics/rules/rule.hpp"
#include "machine/hardware.hpp"
#include "support/lists.hpp"

namespace cuload::impl {

/// A real driver that does not know a GPU does not list it, so only an assumed pair can be so.
Diagnoses gpu_unknown_to_driver(const Context& context) {
  const Observations& observed = context.machine.observed;
  for (const ObservedDevice& device :
       observed.assumed ? observed.devices : std::vector<ObservedDevice>{}) {
    const Architecture* architecture = find_architecture(device.capability);
    if (architecture == nullptr) continue;
    const Version driver = kernel_module_version(context.machine);
    const std::string pair = text("{} on {}", device.capability.str(), driver.str());
    if (const int last = last_driver_branch(device.capability); last != 0 && driver.major > last) {
      return {about(
          pair,
          make_diagnosis("gpu-unsupported",
                         text("Driver {} is newer than the last one for {} GPUs.", driver.str(),
                              architecture->name),
                         {}, {advice(text("Keep such machines on the driver's branch {}.", last))},
                         Severity::warning))};
    }
    if (architecture->first_cuda <= cuda_of_driver(driver)) continue;
    const Toolkit* first = first_where(
        all_toolkits(), [&](const Toolkit& each) { return each.cuda >= architecture->first_cuda; });
    return {about(
        pair,
        make_diagnosis(
            "driver-too-old",
            text("Driver {} is older than GPUs of compute capability {}, which came with CUDA {}.",
                 driver.str(), device.capability.str(), architecture->first_cuda.str()),
            {}, {newer_driver_fix(context, first->driver)}))};
  }
  return {};
}

}  // namespace cuload::impl
