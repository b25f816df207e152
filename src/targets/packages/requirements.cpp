#include "targets/packages/requirements.hpp"

#include "support/lists.hpp"
#include "support/paths.hpp"
#include "targets/packages/markers.hpp"
#include "targets/packages/specifiers.hpp"

namespace cuload::impl {
namespace {

constexpr std::string_view requirement_key = "Requires-Dist:";
constexpr std::string_view toolkit_wheel = "cuda-toolkit";

Requirement read_requirement(const std::string& demand, const std::string& extra) {
  const std::string plain = join(words(demand, " ()"), "");
  const size_t operators = std::min(plain.find_first_of("<>=~!"), plain.size());
  Requirement requirement{
      normal_name(plain.substr(0, std::min(operators, plain.find_first_of("[@")))),
      has_text(plain, "@") ? "" : plain.substr(operators),
      extra,
      {}};
  for (const std::string& clause : words(requirement.specifier, ",")) {
    if (clause.starts_with("==") || clause.starts_with(">=") || clause.starts_with("~=")) {
      requirement.least = leading_version(clause.substr(2));
    }
  }
  return requirement;
}

}  // namespace

std::vector<Requirement> all_requirements(const Machine& machine, const Package& wheel) {
  if (wheel.listed) return {};
  std::vector<Requirement> requirements;
  const std::string_view metadata =
      machine.files.contents(path_in(parent_of(wheel.record), "METADATA"));
  // A blank line ends the fields, and the README follows.
  for (const std::string& line : words(metadata.substr(0, metadata.find("\n\n")), "\r\n")) {
    if (!line.starts_with(requirement_key)) continue;
    Strings halves = split(line.substr(requirement_key.size()), ";");
    halves.resize(2);
    Strings extras = extras_in(halves[1]);
    extras.insert(extras.begin(), "");
    const std::string* extra = first_where(
        extras, [&](const std::string& each) { return marker_holds(machine, halves[1], each); });
    if (extra != nullptr) requirements.push_back(read_requirement(lower(halves[0]), *extra));
  }
  return requirements;
}

std::vector<Requirement> nvidia_requirements(const Machine& machine, const Package& wheel) {
  std::vector<Requirement> requirements = all_requirements(machine, wheel);
  if (any_where(requirements, [](const Requirement& each) { return each.name == toolkit_wheel; })) {
    for (const Package& toolkit : wheels_in(machine, wheel.home, toolkit_wheel)) {
      for (Requirement& requirement : all_requirements(machine, toolkit)) {
        requirement.extra.clear();
        requirements.push_back(std::move(requirement));
      }
    }
  }
  std::erase_if(requirements,
                [](const Requirement& each) { return !each.name.starts_with("nvidia-"); });
  return requirements;
}

bool is_condas(const Machine& machine, const Package& wheel) {
  if (wheel.listed) return wheel.manager == Installer::conda;
  return trim(machine.files.contents(path_in(parent_of(wheel.record), "INSTALLER"))) == "conda";
}

}  // namespace cuload::impl
