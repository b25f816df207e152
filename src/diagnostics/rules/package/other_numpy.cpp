#include "diagnostics/fixes/package_fixes.hpp"
#include "diagnostics/rules/package/moves.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"
#include "targets/packages/pins.hpp"
#include "targets/packages/specifiers.hpp"

namespace cuload::impl {

Diagnoses other_numpy(const Context& context) {
  const PythonPackage& package = context.target.package();
  const auto numpy = installed_wheel(context.machine, "numpy");
  if (!numpy || numpy->number().major < 2) return {};
  Strings users;
  for (const std::string& file : context.found.other_files) {
    if (package.framework != nullptr && fits_any(file_name(file), package.framework->numpy_user)) {
      users.push_back(file);
    }
  }
  for (const BinaryLoad& load :
       package.extension ? package.extension->loads : std::vector<BinaryLoad>{}) {
    if (!load.fault && python_in_name(load.path).known()) users.push_back(load.path);
  }
  // NumPy 2's headers import the new name first, and the old one only after it.
  const std::string* old = first_where(users, [&](const std::string& file) {
    const Binaries binaries = context.machine.binaries();
    return !binaries.constant(file, "numpy.core._multiarray_umath").empty() &&
           binaries.constant(file, "numpy._core").empty();
  });
  if (old == nullptr || !package.gpu_package) return {};
  const auto needs_new = first_pin(context.machine, [](const Pin& pin) {
    return pin.wanted.name == "numpy" && !satisfies("1.26.4", pin.wanted.specifier);
  });
  const std::string& name = package.gpu_package->name;
  const PackageSpec old_numpy{.name = "numpy", .range = "<2"};
  Diagnosis finding = make_diagnosis(
      "built-for-other-framework",
      text("{} was built for NumPy 1, but NumPy {} is installed.", package.title(), numpy->version),
      {text("{} imports numpy.core, and not NumPy 2's numpy._core", *old)},
      {installing(context, "Go back to NumPy 1.", {old_numpy}),
       installing(context, text("Upgrade {}.", name),
                  {{.name = name, .range = ">" + package.version.str()}})});
  finding.subject = text("{} on numpy", name);
  finding.package = "numpy";
  if (needs_new) {
    const Package& holder = needs_new->holder;
    finding.evidence.push_back(text("{} {} requires NumPy 2", holder.name, holder.version));
    finding.plans.front() =
        installing(context, text("Go back to NumPy 1, and to a release of {} for it.", holder.name),
                   {old_numpy, {holder.name}});
  }
  return {finding};
}

}  // namespace cuload::impl
