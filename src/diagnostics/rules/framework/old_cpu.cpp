#include "diagnostics/rules/rule.hpp"
#include "machine/hardware.hpp"

namespace cuload::impl {

Diagnoses old_cpu(const Context& context) {
  const PythonPackage& install = context.target.package();
  const Framework& framework = *install.framework;
  const bool needs_flag = install.version >= framework.cpu_flag_since ||
                          has_text(context.target.file(), text("_{}.", framework.cpu_flag));
  if (!needs_flag || missing_cpu_flags(context.machine, framework.cpu_flag).empty()) {
    return {};
  }
  return {make_diagnosis("cpu-feature-missing",
                         text("{} needs a CPU with {}, and this one has none.", install.title(),
                              upper(framework.cpu_flag)),
                         {text("/proc/cpuinfo does not list {}", framework.cpu_flag)},
                         {advice("In a virtual machine, pass the host's CPU model through."),
                          advice(framework.cpu_flag_since.known()
                                     ? text("Use a no{} build of a release before {}.",
                                            framework.cpu_flag, framework.cpu_flag_since.str())
                                     : "Build it from source for this CPU.")},
                         // conda's builds may be made with other flags than the maker's wheels.
                         install.by_conda ? Severity::warning : Severity::error)};
}

}  // namespace cuload::impl
