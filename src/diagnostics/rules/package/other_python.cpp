#include "diagnostics/fixes/package_fixes.hpp"
#include "diagnostics/rules/package/moves.hpp"
#include "machine/python.hpp"
#include "support/lists.hpp"

namespace cuload::impl {

Diagnoses other_python(const Context& context) {
  const Version python = python_version(context.machine);
  const Extension& extension = extension_of(context);
  const BinaryLoad* load = breaking_load(context, [&](const BinaryLoad& each) {
    const Version built = python_in_name(each.path);
    return (python.known() && built.known() && built != python) ||
           any_where(each.unmet,
                     [](const std::string& name) { return fits_any(name, "Py* _Py*"); });
  });
  if (load == nullptr || extension.distribution.is_folder()) return {};
  const Version built = python_in_name(load->path);
  const std::string other =
      built.known() && built != python ? "Python " + built.str() : "another Python";
  return {
      explaining(load, make_diagnosis("built-for-other-framework",
                                      text("{} was built for {}, but this is Python {}.",
                                           context.target.package().title(), other, python.str()),
                                      {load->unmet.empty() ? text("its module is {}", load->path)
                                                           : unmet_evidence(*load)},
                                      {reinstall_fix(context, extension.distribution.wheel)}))};
}

}  // namespace cuload::impl
