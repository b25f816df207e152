#include "diagnostics/fixes/package_fixes.hpp"
#include "diagnostics/rules/package/moves.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"
#include "targets/packages/requirements.hpp"
#include "targets/packages/specifiers.hpp"

namespace cuload::impl {

Diagnoses other_numpy(const Context& context) {
  const PythonPackage& package = context.target.package();
  const std::vector<Package> wheels = installed_wheels(context.machine);
  const Package* numpy =
      first_where(wheels, [](const Package& each) { return each.name == "numpy"; });
  if (numpy == nullptr || numpy->number().major < 2) return {};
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
  std::ignore =
      is_condas(context.machine, *numpy);  // Reading of the package makes a snapshot keep it.
  const Package* needs_new = first_where(wheels, [&](const Package& each) {
    return any_where(all_requirements(context.machine, each), [](const Requirement& wanted) {
      return wanted.name == "numpy" && wanted.extra.empty() &&
             !satisfies("1.26.4", wanted.specifier);
    });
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
  if (needs_new != nullptr) {
    finding.evidence.push_back(text("{} {} requires NumPy 2", needs_new->name, needs_new->version));
    finding.plans.front() = installing(
        context, text("Go back to NumPy 1, and to a release of {} for it.", needs_new->name),
        {old_numpy, {needs_new->name}});
  }
  return {finding};
}

}  // namespace cuload::impl
