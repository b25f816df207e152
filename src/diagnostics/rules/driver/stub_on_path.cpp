// In a check that wants no GPU, a stub of the driver is still a fault: it would hide the real one
// on a machine that has a GPU.
#include "catalog/statuses.hpp"
#include "diagnostics/rules/rule.hpp"
#include "search/inspect.hpp"
#include "support/paths.hpp"

namespace cuload::impl {

Diagnoses stub_on_path(const Context& context) {
  if (context.target.wants(driver_library())) return {};
  const Machine& machine = context.machine;
  const std::string name = driver_file_name(machine.platform());
  for (const SearchFolder& place : loader_path_places(machine, machine.variables.loader_path())) {
    const std::string path = path_in(place.folder, name);
    if (!machine.files.is_file(path) || library_fault(machine, path)) continue;
    const auto fault = release_fault(machine, path, name, {&driver_library()}, {});
    if (!fault || fault->kind != FaultKind::stub) break;
    const Plan change = dropping(machine, machine.path_variable(), place.folder);
    Diagnosis finding =
        make_diagnosis("stub-library", fault->sentence() + ".",
                       {text("on a machine with a GPU, {} puts it before the real driver",
                             machine.path_variable())},
                       {by_hand(change)}, Severity::warning);
    finding.library = driver_library().name;
    return {finding};
  }
  return {};
}

}  // namespace cuload::impl
