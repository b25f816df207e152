#include "plan/managers/manager.hpp"
#include "support/lists.hpp"

namespace cuload::impl {

Strings with_requirements(Strings first, const std::vector<PackageSpec>& packages) {
  for (const PackageSpec& each : packages) {
    const std::string name = each.name + (each.extras.empty() ? "" : text("[{}]", each.extras));
    if (each.source && each.source->is_editable) {
      append(first, Strings{"-e", each.source->url});
    } else if (each.source) {
      first.push_back(text("{} @ {}", name, each.source->url));
    } else {
      first.push_back(name + (each.version.empty() ? each.range : "==" + each.version));
    }
  }
  return first;
}

std::vector<PackageSpec> from_own_index(const std::vector<PackageSpec>& packages, bool wanted) {
  std::vector<PackageSpec> chosen = packages;
  std::erase_if(chosen, [&](const PackageSpec& each) { return each.index.empty() == wanted; });
  return chosen;
}

Strings index_options(const std::vector<PackageSpec>& packages) {
  const std::vector<PackageSpec> indexed = from_own_index(packages);
  if (indexed.empty()) return {};
  // A maker's index has what its own packages require, and little else.
  return {indexed.front().is_link_page        ? "-f"
          : indexed.size() == packages.size() ? "--index-url"
                                              : "--extra-index-url",
          indexed.front().index};
}

Run pip_install(Strings install, const Managed& managed, const Install& action) {
  if (const std::string& folder = managed.destination.folder; !folder.empty()) {
    append(install, Strings{"--no-deps", "--target", folder});
  }
  install = with_requirements(with_requirements(install, action.packages), action.kept);
  append(install, index_options(action.packages));
  return {install};
}

Run pip_reinstall(Strings install, const Reinstall& action) {
  append(install, Strings{"--force-reinstall", "--no-deps"});
  if (action.builds) append(install, Strings{"--no-build-isolation", "--no-cache-dir"});
  for (const PackageSpec& each : action.packages) {
    if (action.builds && !each.source) append(install, Strings{"--no-binary", each.name});
  }
  install = with_requirements(install, action.packages);
  append(install, index_options(action.packages));
  return {.words = install, .variables = action.variables};
}

}  // namespace cuload::impl
