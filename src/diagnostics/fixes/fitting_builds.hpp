// Which of a framework's builds can run on a machine, and how each is asked for.
#pragma once

#include "catalog/published_builds.hpp"
#include "diagnostics/fixes/context.hpp"

namespace cuload::impl {

/// What a build has to fit. Whatever is not known rules nothing out.
struct BuildLimits {
  std::string platform{};
  Version driver_cuda{};
  std::vector<Version> capabilities{};
  Version python{};
  Version installed_cuda{};
};

BuildLimits limits_of(const Context& context);

/// Returns why the build does not fit, or an empty string.
std::string misfit_of(const PublishedBuild& build, const BuildLimits& limits);

/// The newest release first. Of one release's builds, the first leans least on minor-version
/// compatibility, and PyPI's comes before its twin on the maker's index.
std::vector<PublishedBuild> fitting_builds(std::string_view framework, const BuildLimits& limits);

/// Stands for a build that the tables lack, of which only this is known.
inline PublishedBuild any_build_for(Version cuda, Version cudnn = {}) {
  PublishedBuild build{};
  build.cuda = cuda;
  build.cudnn = cudnn;
  build.newest_python = 99;
  return build;
}

inline bool is_same_series_and_cuda(const PublishedBuild& one, const PublishedBuild& other) {
  return one.release.major == other.release.major && one.release.minor == other.release.minor &&
         one.cuda == other.cuda;
}

/// Returns the address of a maker's index, or of the user's mirror of it.
std::string index_at(const Machine& machine, std::string_view index);

/// Returns the build's own package, and then what else must be held back for these GPUs.
std::vector<PackageSpec> packages_for(const Machine& machine, const PublishedBuild& build,
                                      const BuildLimits& limits);

/// Returns what pip does not bring, and what else the user should know. Each is a sentence.
Strings further_needs(const PublishedBuild& build, const BuildLimits& limits);

}  // namespace cuload::impl
