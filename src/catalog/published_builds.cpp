#include "catalog/published_builds.hpp"

#include <vector>

#include "support/lists.hpp"
#include "support/text.hpp"

namespace cuload::impl {
namespace {

struct SourceRelease {
  std::string_view package;
  bool has_source;
};

#include "data/builds.inc"
#include "data/companions.inc"
#include "data/source_releases.inc"

}  // namespace

std::span<const PublishedBuild> published_builds() { return build_rows(); }

std::string_view published_builds_date() { return date_of_builds; }

std::span<const Companion> companions() { return companion_rows(); }

bool has_source_release(std::string_view package) {
  const std::string name = join(words(lower(package), "-_."), "-");
  return any_where(source_release_rows(),
                   [&](const SourceRelease& row) { return row.package == name && row.has_source; });
}

}  // namespace cuload::impl
