#include "targets/packages/pins.hpp"

#include "machine/python.hpp"
#include "support/lists.hpp"
#include "targets/packages/distribution.hpp"
#include "targets/packages/specifiers.hpp"

namespace cuload::impl {
namespace {

void add_pins(const Machine& machine, const Package& holder, std::vector<Pin>& pins) {
  for (const Requirement& wanted : all_requirements(machine, holder)) {
    if (!wanted.extra.empty()) continue;
    const auto other = installed_wheel(machine, wanted.name);
    pins.push_back({holder, wanted, other && !satisfies(other->version, wanted.specifier)});
  }
}

}  // namespace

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
    const Pin* first = first_where(all, std::cref(matches));
    // Its holder is read again, this time for a snapshot to keep.
    std::vector<Pin> own;
    if (first != nullptr) add_pins(machine, first->holder, own);
    const Pin* again = first_where(own, std::cref(matches));
    return again != nullptr ? std::optional(*again) : std::nullopt;
  };
  if (!machine.packages.is_as_on_disk()) return first_in(read_all());
  const std::string key =
      key_of(join(active_sites(machine), "\n"), "pins " + active_python(machine));
  return first_in(machine.files.derived(key, read_all));
}

}  // namespace cuload::impl
