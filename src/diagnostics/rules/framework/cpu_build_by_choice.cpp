#include "diagnostics/rules/rule.hpp"

namespace cuload::impl {

/// Beside a framework that has CUDA, one without it was most likely meant for the CPU.
Diagnoses cpu_build_by_choice(const Context& context) {
  const PythonPackage& install = context.target.package();
  return {
      make_diagnosis("cpu-only-build",
                     text("{} is a build without CUDA; run_check --for {} says how to replace it.",
                          install.title(), install.framework->name),
                     {}, {}, Severity::note)};
}

}  // namespace cuload::impl
