#include "catalog/statuses.hpp"
#include "diagnostics/fixes/place_fixes.hpp"
#include "diagnostics/rules/rule.hpp"
#include "machine/hardware.hpp"

namespace cuload::impl {

Diagnoses no_uvm(const Context& context) {
  const Machine& machine = context.machine;
  const bool has_node = machine.files.exists("/dev/nvidia-uvm");
  if (machine.observed.init_status != driver_status::unknown ||
      !kernel_module_version(machine).known()) {
    return {};
  }
  if (has_node && !machine.files.allows("/dev/nvidia-uvm", Access::read_write)) return {};
  Plan fix = has_node
                 ? kernel_fix(machine, "Reload the module, which is often stuck after a suspend",
                              {as_root("rmmod nvidia_uvm"), as_root("modprobe nvidia_uvm")})
                 : kernel_fix(machine, "Load the module and make its device node",
                              {as_root("nvidia-modprobe -u -c=0")});
  if (is_container(machine)) fix.summary += " Then restart the container.";
  return {make_diagnosis(
      "uvm-unavailable",
      has_node ? "The driver cannot start, most likely because its nvidia-uvm module is stuck."
               : "/dev/nvidia-uvm is missing. CUDA needs it, although nvidia-smi does not.",
      {"cuInit returned " + describe_status("cuda", driver_status::unknown)}, {fix})};
}

}  // namespace cuload::impl
