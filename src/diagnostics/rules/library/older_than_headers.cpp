#include "diagnostics/fixes/package_fixes.hpp"
#include "diagnostics/rules/rule.hpp"

namespace cuload::impl {

Diagnoses older_than_headers(const Context& context) {
  const Target& target = context.target;
  Diagnoses diagnoses;
  for (const Resolved& resolved : context.found.libraries) {
    std::string summary = older_than_built_against(
        context.machine, resolved, target.is_package() ? target.package().title() : "The program");
    if (summary.empty()) continue;
    const Version built = resolved.need.built_against;
    diagnoses.emplace_back(make_diagnosis(
        "version-too-old", std::move(summary), {text("it finds {}", resolved.path)},
        {upgrade_fix(context, resolved, {built.major, built.minor})}, Severity::warning));
    diagnoses.back().library = resolved.need.library->name;
  }
  return diagnoses;
}

}  // namespace cuload::impl
