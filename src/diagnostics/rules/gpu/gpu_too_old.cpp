#include "catalog/releases.hpp"
#include "diagnostics/rules/gpu/gpu_kinds.hpp"
#include "diagnostics/rules/rule.hpp"

namespace cuload::impl {

Diagnoses gpu_too_old(const Context& context) {
  const Version cuda = context.found.cuda;
  Diagnoses diagnoses;
  for (const ObservedDevice* device : gpu_kinds(context.machine)) {
    if (!has_dropped(cuda, device->capability)) continue;
    const Architecture& architecture = *find_architecture(device->capability);
    Diagnosis& finding = diagnoses.emplace_back(make_diagnosis(
        "gpu-unsupported",
        text("{}, which CUDA {} no longer supports.", describe_gpu(context.machine, *device),
             cuda.major),
        {text("the last release for {} GPUs is CUDA {}; a newer driver does not change that",
              architecture.name, architecture.last_cuda.str())},
        other_cuda_plans(context, *device)));
    finding.library = runtime_library().name;
    finding.subject = text("CUDA {} on {}", cuda.major, device->capability.str());
    finding.device = device->index;
  }
  spare_unneeded_gpus(context, diagnoses);
  return diagnoses;
}

}  // namespace cuload::impl
