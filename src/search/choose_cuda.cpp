#include "search/choose_cuda.hpp"

#include <set>

#include "catalog/releases.hpp"
#include "machine/hardware.hpp"
#include "search/inspect.hpp"
#include "search/places.hpp"
#include "search/release.hpp"
#include "search/survey.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

using Majors = std::set<int, std::greater<>>;

Majors installed_majors(const Machine& machine, const Need& need) {
  // The next major's name is tried too, so that a release past the tables is found.
  Strings names = names_for(need, {all_toolkits().back().cuda.major + 1}, machine.platform());
  for (const std::string& name : names_for(need, {}, machine.platform())) add_once(names, name);
  Places places = override_places(machine, *need.library);
  for (const SearchStep step :
       places.empty() ? own_search_steps() : std::span<const SearchStep>{}) {
    append(places, step(machine, *need.library, names));
  }
  Majors majors;
  Majors of_faulty_copies;
  std::set<std::string> seen;
  for (const Place& place : places) {
    if (!machine.is_folder(place.folder) || !seen.insert(machine.real_path(place.folder)).second) {
      continue;
    }
    for (const std::string& name : names) {
      const std::string path = path_in(place.folder, name);
      const int major = is_present(machine, path) ? cuda_major_of(machine, path) : -1;
      if (major >= 0) (library_fault(machine, path) ? of_faulty_copies : majors).insert(major);
    }
  }
  return majors.empty() ? of_faulty_copies : majors;
}

/// Of the copies that no search comes to, or whose name is all that is left of them.
Majors sighted_majors(const Machine& machine, const std::vector<Need>& needs) {
  Majors majors;
  for (const Need& need : needs) {
    if (need.library->role == Role::driver) continue;
    for (const Sighting& copy : survey(machine, {}, need.library, "")) {
      const int read = cuda_major_of(machine, copy.path);
      const int major = read >= 0 ? read : only_cuda_major(identify(file_name(copy.path)));
      if (major >= 0) majors.insert(major);
    }
  }
  return majors;
}

bool can_run(const Machine& machine, int major) {
  const Observations& observed = machine.observed;
  const Version driver_cuda = observed.driver_cuda.known()
                                  ? observed.driver_cuda
                                  : cuda_of_driver(kernel_module_version(machine));
  return (!driver_cuda.known() || driver_cuda.major >= major) &&
         !any_where(observed.devices, [&](const ObservedDevice& device) {
           return has_dropped({major}, device.capability);
         });
}

}  // namespace

Version choose_cuda(const Machine& machine, const std::vector<Need>& needs) {
  const auto is_impossible = [&](int major) {
    return any_where(needs, [&](const Need& need) { return names_for(need, {major}).empty(); });
  };
  for (const MappedModule& module :
       machine.process ? machine.process->mapped : std::vector<MappedModule>{}) {
    const int major = identify(module.soname) ? cuda_major_of(machine, module.path) : -1;
    if (major >= 0 && !is_impossible(major)) return {major};
  }
  Majors majors;
  for (const Need& need : needs) {
    if (majors.empty() && need.library->role != Role::driver) {
      majors = installed_majors(machine, need);
    }
    std::erase_if(majors, is_impossible);
  }
  if (majors.empty() &&
      any_where(needs, [](const Need& need) { return need.library->role != Role::driver; })) {
    majors = installed_majors(machine, {&runtime_library()});
    std::erase_if(majors, is_impossible);
  }
  if (majors.empty()) {
    majors = sighted_majors(machine, needs);
    std::erase_if(majors, is_impossible);
  }
  if (majors.empty()) {
    for (const Toolkit& toolkit : all_toolkits()) majors.insert(toolkit.cuda.major);
    std::erase_if(majors, is_impossible);
  }
  const int* runnable = first_where(majors, [&](int major) { return can_run(machine, major); });
  if (runnable != nullptr) return {*runnable};
  return majors.empty() ? Version{} : Version{*majors.begin()};
}

}  // namespace cuload::impl
