#include "catalog/releases.hpp"
#include "catalog/statuses.hpp"
#include "diagnostics/fixes/versions.hpp"
#include "diagnostics/rules/rule.hpp"
#include "support/lists.hpp"

namespace cuload::impl {

Diagnoses newer_than_known(const Context& context) {
  const Version runtime = runtime_version(context);
  const Version supported = context.target.gpus > 0 ? driver_cuda(context) : Version{};
  Strings unknown;
  const Toolkit& newest = all_toolkits().back();
  if (runtime > newest.cuda) unknown.push_back(text("CUDA {}", runtime.str()));
  if (supported > newest.cuda || is_past_tables(driver_version(context))) {
    unknown.emplace_back("this driver");
  }
  for (const ObservedDevice& device : context.machine.observed.devices) {
    if (device.capability.major >= 10 && find_architecture(device.capability) == nullptr) {
      add_once(unknown, text("compute capability {}", device.capability.str()));
    }
  }
  if (unknown.empty()) return {};
  return {about(prose_list(unknown),
                make_diagnosis("newer-than-known",
                               text("cuload's tables end before {}, so less could be checked.",
                                    prose_list(unknown)),
                               {}, {}, Severity::note))};
}

}  // namespace cuload::impl
