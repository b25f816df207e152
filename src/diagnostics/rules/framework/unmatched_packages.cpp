#include "diagnostics/fixes/package_fixes.hpp"
#include "diagnostics/rules/rule.hpp"

namespace cuload::impl {

Diagnoses unmatched_packages(const Context& context) {
  const PythonPackage& install = context.target.package();
  for (const Package& other : wheels_in(context.machine, install.site)) {
    if (other.name != install.framework->matching_package || !install.gpu_package ||
        other.number() == install.gpu_package->number()) {
      continue;
    }

    return {make_diagnosis(
        "mixed-versions",
        text("{} {} works only with the same release of {}, and that is {}.",
             install.gpu_package->name, install.gpu_package->version, other.name, other.version),
        {},
        {installing(context, "Install the matching release.",
                    {{install.gpu_package->name, other.number().str()}})})};
  }
  return {};
}

}  // namespace cuload::impl
