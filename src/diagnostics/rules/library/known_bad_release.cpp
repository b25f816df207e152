#include "catalog/releases.hpp"
#include "diagnostics/fixes/package_fixes.hpp"
#include "diagnostics/fixes/versions.hpp"
#include "diagnostics/rules/rule.hpp"
#include "search/release.hpp"
#include "support/lists.hpp"

namespace cuload::impl {
namespace {

bool applies(const Context& context, const BadRelease& release) {
  const Version version = found_version(context, release.library);
  const std::vector<ObservedDevice>& devices = context.machine.observed.devices;
  // Without the field that tells the bad release from its fix, nothing can be said.
  if (version.minor < 0 || (version.patch < 0 && release.fixed_in.patch >= 0 &&
                            version.minor == release.fixed_in.minor)) {
    return false;
  }
  if (version < release.first || version >= release.fixed_in ||
      devices.size() < release.least_gpus) {
    return false;
  }
  if (!release.with_library.empty() &&
      found_version(context, release.with_library) < release.with_version) {
    return false;
  }
  return !release.first_capability.known() || any_where(devices, [&](const ObservedDevice& device) {
    return device.capability >= release.first_capability &&
           device.capability < release.before_capability;
  });
}

}  // namespace

Diagnoses known_bad_release(const Context& context) {
  Diagnoses diagnoses;
  for (const BadRelease& release : bad_releases()) {
    if (!applies(context, release)) continue;
    const Resolved& resolved = *context.found.find(*find_library(release.library));
    diagnoses.emplace_back(
        make_diagnosis("known-bad-release",
                       text("{} has a known defect: {}.",
                            describe_file(context.machine, resolved.path), release.defect),
                       {std::string(release.source)},
                       {upgrade_fix(context, resolved, release.fixed_in)}, Severity::warning));
    diagnoses.back().library = release.library;
  }
  return diagnoses;
}

}  // namespace cuload::impl
