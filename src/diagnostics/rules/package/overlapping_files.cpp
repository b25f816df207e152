#include "diagnostics/fixes/fault_fixes.hpp"
#include "diagnostics/fixes/package_fixes.hpp"
#include "diagnostics/rules/package/moves.hpp"
#include "support/lists.hpp"

namespace cuload::impl {

Diagnoses overlapping_files(const Context& context) {
  const Distribution& distribution = extension_of(context).distribution;
  if (distribution.is_folder() || distribution.binaries.empty()) return {};
  // Builds of one package for other hardware have names that start alike.
  const std::string stem = split(distribution.wheel.name, "-").front();
  std::vector<Package> owners;
  for (const Package& wheel : wheels_in(context.machine, distribution.wheel.home, stem + "*")) {
    if (contains(read_distribution(context.machine, wheel).binaries,
                 distribution.binaries.front())) {
      owners.push_back(wheel);
    }
  }
  if (owners.size() < 2) return {};
  const bool is_broken = breaking_load(context, [](const BinaryLoad&) { return true; }) != nullptr;
  Diagnosis finding =
      conflict_finding(context, owners,
                       is_broken ? "the files now on disk do not load"
                                 : "the files now on disk load, until either package is changed");
  // What the framework or the driver runs is the one to keep.
  const std::vector<Target>& frameworks = extension_of(context).frameworks;
  const int cuda =
      frameworks.empty() ? cuda_of_environment(context) : frameworks.front().cuda.major;
  if (const Package* kept = first_where(
          owners, [&](const Package& each) { return has_text(each.name, std::to_string(cuda)); })) {
    finding.plans = {untangle_fix(context, owners, *kept)};
  }
  if (!is_broken) finding.severity = Severity::note;
  return {finding};
}

}  // namespace cuload::impl
