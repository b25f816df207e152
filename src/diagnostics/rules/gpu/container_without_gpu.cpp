#include "diagnostics/fixes/driver_fixes.hpp"
#include "diagnostics/rules/rule.hpp"
#include "machine/hardware.hpp"

namespace cuload::impl {

Diagnoses container_without_gpu(const Context& context) {
  const Machine& machine = context.machine;
  if (!is_container(machine)) return {};
  if (is_wsl(machine) ? has_driver_from_windows(context) : !gpu_nodes(machine).empty()) return {};
  const char* evidence =
      is_wsl(machine) ? "it runs under WSL, and has no driver from Windows"
                      : "the host's kernel module is loaded, and there is no /dev/nvidia0 here";

  return {make_diagnosis("container-without-gpu",
                         "The host has an NVIDIA GPU, but this container was started without it.",
                         {evidence}, {advice(place_says(machine, &PlaceKind::to_pass_in))})};
}

}  // namespace cuload::impl
