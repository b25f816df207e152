#include "diagnostics/fixes/package_fixes.hpp"
#include "diagnostics/rules/rule.hpp"

namespace cuload::impl {

Diagnoses no_core(const Context& context) {
  const PythonPackage& install = context.target.package();
  if (!install.has_cuda || (!context.target.file().empty() && !install.lacks_version_file)) {
    return {};
  }
  return {make_diagnosis(
      "package-files-missing",
      text("Files of {}'s own are missing from {}.", install.framework->title, install.site), {},
      {install.gpu_package ? reinstall_fix(context, *install.gpu_package)
                           : advice(text("Reinstall {}.", install.framework->title))})};
}

}  // namespace cuload::impl
