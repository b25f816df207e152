#include "catalog/windows.hpp"
#include "diagnostics/fixes/driver_fixes.hpp"
#include "diagnostics/rules/rule.hpp"
#include "machine/hardware.hpp"
#include "support/lists.hpp"

namespace cuload::impl {

Diagnoses no_windows_driver(const Context& context) {
  const Machine& machine = context.machine;
  const std::vector<DisplayAdapter>& adapters = machine.host.windows.adapters;
  if (adapters.empty()) return {};
  const DisplayAdapter* driven =
      first_where(adapters, [](const DisplayAdapter& each) { return driver_of(each).known(); });
  if (driven == nullptr) {
    return {make_diagnosis("driver-not-installed",
                           "There is an NVIDIA GPU, but no NVIDIA driver is installed.",
                           {text("Device Manager lists it as {}", adapters.front().name)},
                           {install_driver_fix(machine)})};
  }
  if (any_where(adapters, [](const DisplayAdapter& each) {
        return driver_of(each).known() && each.problem == 0;
      })) {
    return {};
  }
  const DeviceProblem* problem = first_where(
      device_problems, [&](const DeviceProblem& each) { return each.code == driven->problem; });
  return {make_diagnosis("kernel-module-not-loaded",
                         text("The NVIDIA driver is installed, but {} {}.", driven->name,
                              problem != nullptr ? problem->meaning : "does not run"),
                         {text("Device Manager gives it code {}", driven->problem)},
                         {root_plan(problem != nullptr ? std::string(problem->remedy)
                                                       : install_driver_fix(machine).summary)})};
}

}  // namespace cuload::impl
