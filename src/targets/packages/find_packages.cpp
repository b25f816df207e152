#include "targets/packages/find_packages.hpp"

#include "support/lists.hpp"
#include "support/paths.hpp"
#include "targets/packages/binary_loads.hpp"
#include "targets/packages/pins.hpp"
#include "targets/packages/specifiers.hpp"

namespace cuload::impl {
namespace {

/// What is read through the result stays out of a snapshot.
Machine with_own_cache(Machine machine) {
  machine.files = machine.files.with_own_cache();
  return machine;
}

bool is_part_of_framework(const std::string& name) {
  return any_where(all_frameworks(), [&](const Framework& each) {
    return fits_any(name, text("{} {} {} {} {}-*-pjrt", each.name, each.gpu_packages,
                               each.cpu_packages, each.matching_package, each.name));
  });
}

bool has_to_do_with_gpu(const Machine& machine, const Package& wheel) {
  if (is_part_of_framework(wheel.name)) return false;
  const Distribution distribution = read_distribution(machine, wheel);
  const auto is_module = [](const std::string& binary) {
    return !file_name(binary).starts_with("lib") && !has_text(binary, ".so.") &&
           !binary.ends_with(".dll");
  };
  // A wheel of NVIDIA's that holds only libraries is judged by what loads them.
  if (wheel.name.starts_with("nvidia-") && !any_where(distribution.binaries, is_module)) {
    return false;
  }
  if (any_where(distribution.binaries, [&](const std::string& binary) {
        return !identify(file_name(binary)) && concerns_gpu(machine, binary);
      })) {
    return true;
  }
  // Nothing can be read of a binary that is gone or damaged, so its package's requirements have to
  // tell.
  const bool is_damaged =
      !distribution.gone.empty() ||
      any_where(distribution.binaries, [&](const std::string& binary) {
        return machine.binaries().header(binary).state == BinaryState::cut_short;
      });
  return is_damaged && (fits_any(wheel.name, "*cuda* *-cu1?* *-gpu") ||
                        any_where(all_requirements(machine, wheel), [](const Requirement& each) {
                          return each.extra.empty() && is_part_of_framework(each.name);
                        }));
}

std::vector<Target> targets_among(const Machine& machine, const std::vector<Package>& candidates,
                                  const std::vector<Target>& frameworks) {
  WheelGraph wheels(machine);
  const Machine unrecorded = with_own_cache(machine);
  std::vector<Target> targets;
  for (const Package& wheel : candidates) {
    if (has_to_do_with_gpu(unrecorded, wheel)) {
      targets.push_back(
          extension_target(machine, {read_distribution(machine, wheel)}, frameworks, wheels));
    }
  }
  return targets;
}

Target asked_target(const Machine& machine, Distribution distribution,
                    const std::vector<Target>& frameworks, const std::string& only_file = "") {
  WheelGraph wheels(machine);
  return extension_target(machine, {std::move(distribution), true, only_file}, frameworks, wheels);
}

}  // namespace

std::vector<Target> gpu_packages(const Machine& machine, const std::vector<Target>& frameworks) {
  return targets_among(machine, installed_wheels(machine), frameworks);
}

std::vector<Target> package_named(const Machine& machine, const std::string& name,
                                  const std::vector<Target>& frameworks) {
  const std::vector<Package> wheels = installed_wheels(machine);
  const std::string wanted = normal_name(name_in(name));
  const Package* wheel =
      first_where(wheels, [&](const Package& each) { return each.name == wanted; });
  if (wheel == nullptr) {
    const Machine unrecorded = with_own_cache(machine);
    const std::string module = normal_name(split(name_in(name), ".").front());
    wheel = first_where(wheels, [&](const Package& each) {
      return any_where(read_distribution(unrecorded, each).modules,
                       [&](const std::string& own) { return normal_name(own) == module; });
    });
  }
  if (wheel == nullptr) return {};
  std::vector<Target> targets{
      asked_target(machine, read_distribution(machine, *wheel), frameworks)};
  const std::set<std::string> required = required_by(machine, wheel->name);
  std::vector<Package> others = wheels;
  std::erase_if(others, [&](const Package& each) {
    return each.name == wheel->name || !required.contains(each.name);
  });
  append(targets, targets_among(machine, others, frameworks));
  return targets;
}

std::optional<Target> package_holding(const Machine& machine, const std::string& binary,
                                      const std::vector<Target>& frameworks) {
  const Machine unrecorded = with_own_cache(machine);
  for (const Package& wheel : installed_wheels(machine)) {
    for (const std::string& own : read_distribution(unrecorded, wheel).binaries) {
      if (file_name(own) == file_name(binary) &&
          unrecorded.files.real_path(own) == unrecorded.files.real_path(binary)) {
        return asked_target(machine, read_distribution(machine, wheel), frameworks, own);
      }
    }
  }
  return std::nullopt;
}

Target application_in(const Machine& machine, const std::string& folder) {
  return asked_target(machine, read_application(machine, folder), {});
}

}  // namespace cuload::impl
