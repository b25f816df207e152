#include "targets/packages/requirements.hpp"

#include "machine/python.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"
#include "targets/packages/distribution.hpp"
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

void add_pins(const Machine& machine, const Package& holder, std::vector<Pin>& pins) {
  for (const Requirement& wanted : all_requirements(machine, holder)) {
    if (!wanted.extra.empty()) continue;
    const auto other = installed_wheel(machine, wanted.name);
    pins.push_back({holder, wanted, other && !satisfies(other->version, wanted.specifier)});
  }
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

std::set<std::string> required_by(const Machine& machine, const std::string& name) {
  std::set<std::string> names{name};
  for (Strings unread{name}; !unread.empty();) {
    const auto wheel = installed_wheel(machine, unread.back());
    unread.pop_back();
    if (!wheel) continue;
    // An older snapshot has the requirements of fewer wheels.
    for (const Requirement& next :
         machine.files.if_recorded([&] { return all_requirements(machine, *wheel); })) {
      if (next.extra.empty() && names.insert(next.name).second) unread.push_back(next.name);
    }
  }
  return names;
}

std::optional<Pin> first_pin(const Machine& machine,
                             const std::function<bool(const Pin&)>& matches) {
  const auto read_all = [&] {
    Machine unrecorded = machine;
    unrecorded.files = machine.files.with_own_cache();
    std::vector<Pin> pins;
    for (const Package& holder : installed_wheels(unrecorded)) add_pins(unrecorded, holder, pins);
    return pins;
  };
  const auto first_in = [&](const std::vector<Pin>& all) -> std::optional<Pin> {
    const Pin* first = first_where(all, matches);
    // Its holder is read again, this time for a snapshot to keep.
    std::vector<Pin> own;
    if (first != nullptr) add_pins(machine, first->holder, own);
    const Pin* again = first_where(own, matches);
    return again != nullptr ? std::optional(*again) : std::nullopt;
  };
  if (!machine.packages.is_as_on_disk()) return first_in(read_all());
  const std::string key =
      key_of(join(active_sites(machine), "\n"), "pins " + active_python(machine));
  return first_in(machine.files.derived(key, read_all));
}

bool is_condas(const Machine& machine, const Package& wheel) {
  if (wheel.listed) return wheel.manager == Installer::conda;
  return trim(machine.files.contents(path_in(parent_of(wheel.record), "INSTALLER"))) == "conda";
}

}  // namespace cuload::impl
