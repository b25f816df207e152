#include "catalog/releases.hpp"
#include "diagnostics/fixes/fitting_builds.hpp"
#include "diagnostics/rules/gpu/gpu_kinds.hpp"
#include "diagnostics/rules/rule.hpp"
#include "support/lists.hpp"
#include "targets/packages/framework_target.hpp"

namespace cuload::impl {

/// Without a framework's files, the table of builds says which GPUs it has code for.
Diagnoses no_code_in_build(const Context& context) {
  const PythonPackage& install = context.target.package();
  const Version cuda = context.target.cuda;
  if (!install.is_listed || !cuda.known()) return {};
  const PublishedBuild* listed = first_where(published_builds(), [&](const PublishedBuild& each) {
    return each.framework == install.framework->name && each.cuda == cuda &&
           each.platform == wheel_platform(context.machine) &&
           each.release.major == install.version.major &&
           each.release.minor == install.version.minor;
  });
  // A build that the table lacks may have PTX, unless its maker builds one for each CUDA.
  if (listed == nullptr && !has_builds_for_several_cudas(*install.framework)) return {};
  const PublishedBuild build = listed != nullptr ? *listed : any_build_for(cuda);
  for (const ObservedDevice* device : gpu_kinds(context.machine)) {
    if (has_dropped(cuda, device->capability) || find_architecture(device->capability) == nullptr ||
        misfit_of(build, {.capabilities = {device->capability}}).empty()) {
      continue;
    }
    return {
        make_diagnosis("gpu-unsupported",
                       text("{}, and the published build of {} for CUDA {} has no code for it.",
                            describe_gpu(context.machine, *device), install.title(), cuda.str()),
                       {}, other_cuda_plans(context, *device))};
  }
  return {};
}

}  // namespace cuload::impl
