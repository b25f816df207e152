#include "diagnostics/rules/library/cause.hpp"
#include "search/release.hpp"
#include "support/lists.hpp"

namespace cuload::impl {

std::optional<Cause> only_other_major(const FailedSearch& search) {
  const Machine& machine = search.machine;
  Strings releases;
  Strings evidence;
  for (const Candidate& other : search.candidates) {
    const std::string& path = other.copy.path;
    const auto known = identify(machine.binaries().header(path).soname);
    if (other.right_release || !known || known->library != search.wanted.need.library ||
        contains(releases, describe_file(machine, path))) {
      continue;
    }
    releases.push_back(describe_file(machine, path));
    evidence.push_back(
        text("{} has {}", other.copy.place.folder, machine.binaries().header(path).soname));
  }
  if (releases.empty() ||
      any_where(search.candidates, [](const Candidate& each) { return each.right_release; })) {
    return std::nullopt;
  }
  append(evidence, search.who_asked());
  return cured_by_install(make_diagnosis(
      "wrong-major-version",
      sentence_start(text("{} is needed. Only {} {} installed.", search.wanted_title(),
                          prose_list(releases), releases.size() > 1 ? "are" : "is")),
      evidence));
}

}  // namespace cuload::impl
