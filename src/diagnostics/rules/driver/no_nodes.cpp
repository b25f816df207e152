#include "catalog/statuses.hpp"
#include "diagnostics/fixes/place_fixes.hpp"
#include "diagnostics/rules/rule.hpp"
#include "machine/hardware.hpp"

namespace cuload::impl {

Diagnoses no_nodes(const Context& context) {
  const Machine& machine = context.machine;
  const bool has_nodes = machine.files.exists("/dev/nvidiactl") && !gpu_nodes(machine).empty();
  if (machine.observed.init_status != driver_status::no_device || has_nodes ||
      kernel_gpus(machine).empty()) {
    return {};
  }
  return {make_diagnosis(
      "uvm-unavailable",
      "The kernel module is loaded, but the GPU's device nodes in /dev are missing.",
      {"cuInit returned " + describe_status("cuda", driver_status::no_device)},
      {kernel_fix(machine, "Make them",
                  {as_root("nvidia-modprobe -c=0"), as_root("nvidia-modprobe -u -c=0")})})};
}

}  // namespace cuload::impl
