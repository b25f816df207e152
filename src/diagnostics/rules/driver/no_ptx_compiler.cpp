#include "diagnostics/fixes/versions.hpp"
#include "diagnostics/rules/rule.hpp"
#include "search/process.hpp"
#include "search/release.hpp"
#include "support/paths.hpp"

namespace cuload::impl {

Diagnoses no_ptx_compiler(const Context& context) {
  const Machine& machine = context.machine;
  const Resolved* driver = context.found.find(driver_library());
  // Only a Linux driver, which has its version in its name, keeps the compiler in this file.
  if (driver == nullptr || driver->files.empty() || !version_of(machine, driver->path).known()) {
    return {};
  }
  const std::string name = "libnvidia-ptxjitcompiler.so.1";
  if (machine.files.exists(path_in(parent_of(machine.files.real_path(driver->path)), name)) ||
      PredictedProcess(machine).find(name, {}).found()) {
    return {};
  }
  return {make_diagnosis(
      "driver-incomplete",
      text("The driver's {} is missing, so code that comes as PTX cannot run.", name), {},
      {advice(text("Install the compute libraries of driver {} in full.",
                   driver_version(context).str()))},
      Severity::warning)};
}

}  // namespace cuload::impl
