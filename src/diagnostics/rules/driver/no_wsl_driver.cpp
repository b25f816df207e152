#include "diagnostics/fixes/driver_fixes.hpp"
#include "diagnostics/rules/rule.hpp"
#include "machine/hardware.hpp"

namespace cuload::impl {

Diagnoses no_wsl_driver(const Context& context) {
  if (!is_wsl(context.machine) || has_driver_from_windows(context)) return {};
  const bool has_device = context.machine.files.exists("/dev/dxg");
  return {make_diagnosis("driver-not-installed",
                         "Windows passes no NVIDIA driver on to this WSL distribution.",
                         {has_device ? text("there is no libcuda.so.1 in {}", wsl_driver_folder)
                                     : "there is no /dev/dxg, as under WSL 1"},
                         {advice("Install NVIDIA's driver in Windows, use WSL 2, and run wsl "
                                 "--shutdown. Do not install a Linux driver here.")})};
}

}  // namespace cuload::impl
