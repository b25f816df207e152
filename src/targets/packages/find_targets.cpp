#include "targets/packages/find_targets.hpp"

#include <stdexcept>

#include "catalog/quirks.hpp"
#include "machine/python.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"
#include "targets/packages/distribution.hpp"
#include "targets/packages/find_packages.hpp"
#include "targets/packages/framework_target.hpp"
#include "targets/packages/pins.hpp"
#include "targets/packages/specifiers.hpp"
#include "targets/packages/stated_demands.hpp"
#include "targets/recorded_needs.hpp"

namespace cuload::impl {
namespace {

Target file_target(const Machine& machine, const std::string& typed) {
  const std::string path = machine.path_typed_as(typed);
  if (machine.files.entry(path).kind == EntryKind::unresponsive) {
    throw std::invalid_argument(
        text("{} lies in {}, which does not answer.", typed, machine.files.entry(path).real_path));
  }
  if (!machine.files.is_file(path)) {
    throw std::invalid_argument(text("{} {}.", printable(typed),
                                     machine.files.exists(path)  ? "is not a file"
                                     : machine.files.is_replay() ? "is not in the snapshot"
                                     : machine.files.is_image()  ? "does not exist in the image"
                                                                 : "does not exist"));
  }
  if (machine.binaries().header(path).state == BinaryState::not_elf) {
    throw std::invalid_argument(
        text("{} is not a program or a library. For a script, name the framework that it imports, "
             "as in --for paddle.",
             printable(typed)));
  }
  return binary_target(machine, path);
}

FoundTargets choose_frameworks(std::vector<Target> all) {
  const bool any_has_cuda =
      any_where(all, [](const Target& each) { return each.package().has_cuda; });
  FoundTargets found;
  for (Target& target : all) {
    const PythonPackage& package = target.package();
    const bool is_a_choice =
        any_has_cuda && !package.has_cuda && !(package.cpu_package && package.gpu_package);
    std::get<PythonPackage>(target.subject).is_set_aside = is_a_choice;
    (is_a_choice ? found.unjudged : found.judged).push_back(std::move(target));
  }
  return found;
}

/// Returns the folder of the application that the path stands for, or an empty string.
std::string application_folder(const Machine& machine, const std::string& path) {
  if (machine.files.is_folder(path)) return machine.files.real_path(path);
  const std::string_view back_ends = quirk_of(file_name(path)).back_ends;
  const std::string folder = path_in(parent_of(machine.files.real_path(path)), back_ends);
  return !back_ends.empty() && machine.files.is_folder(folder) ? machine.files.real_path(folder)
                                                               : "";
}

/// Returns the Python of a folder that is an environment or holds one, or an empty string.
std::string python_under(const Machine& machine, const std::string& folder) {
  for (const char* below : {"", "/.venv", "/venv", "/.pixi/envs/default", "/python_embeded"}) {
    const std::string prefix = folder + below;
    if (std::string python = python_in(machine, prefix);
        !python.empty() && !sites_under(machine, prefix).empty()) {
      return python;
    }
  }
  return {};
}

/// Returns the packages that a name or a path stands for, or none if it stands for something else.
std::vector<Target> packages_meant_by(const Machine& machine, const std::string& what,
                                      const std::vector<Target>& frameworks) {
  if (!is_path(machine, what)) {
    return find_framework(name_in(what)) != nullptr ? std::vector<Target>{}
                                                    : package_named(machine, what, frameworks);
  }
  const std::string path = machine.path_typed_as(what);
  if (const std::string folder = application_folder(machine, path); !folder.empty()) {
    return {application_in(machine, folder)};
  }
  const bool is_library =
      is_library_name(file_name(path)) && machine.binaries().recorded_needs(path).empty();
  const auto owner = is_library ? package_holding(machine, path, frameworks) : std::nullopt;
  return owner ? std::vector{*owner} : std::vector<Target>{};
}

/// Returns the frameworks that the packages import, at any depth.
std::vector<Target> frameworks_under(const Machine& machine, const std::vector<Target>& packages,
                                     std::vector<Target> frameworks) {
  const auto required = required_by(machine, packages.front().package().extension->name());
  std::erase_if(frameworks, [&](const Target& target) {
    const Framework& framework = *target.package().framework;
    const auto is_it = [&](const Target& each) { return each.package().framework == &framework; };
    return !any_where(required, [&](const std::string& name) {
      return name == framework.name || fits_any(name, framework.gpu_packages);
    }) && !any_where(packages, [&](const Target& each) {
      return any_where(each.package().extension->frameworks, is_it);
    });
  });
  return frameworks;
}

/// Packages without a framework still need the driver, for the newest CUDA among them.
Target driver_for(const std::vector<Target>& packages) {
  Target target{StatedNeeds{.by_system = true, .for_packages = true},
                {},
                {{.library = &driver_library(), .optional = true}}};
  for (const Target& package : packages) target.cuda = std::max(target.cuda, package.cuda);
  return target;
}

bool has_something_to_judge(const Machine& machine, const std::string& name) {
  const std::vector<Target> frameworks = framework_targets(machine);
  if (name.empty()) return !frameworks.empty() || !gpu_packages(machine, frameworks).empty();
  const Framework* framework = find_framework(name_in(name));
  return framework != nullptr ? framework_target(machine, framework->name).has_value()
                              : !package_named(machine, name, frameworks).empty();
}

}  // namespace

/// The check opens this environment's libraries, so one that another user could have put there is
/// left alone.
std::string project_python(const Machine& machine) {
  for (std::string folder = machine.files.working_folder; folder != parent_of(folder);
       folder = parent_of(folder)) {
    for (const char* name : {".venv", ".pixi/envs/default"}) {
      const std::string prefix = path_in(folder, name);
      const Node& node = machine.files.entry(prefix).node;
      const bool is_own = machine.files.is_image() ||
                          ((node.owner == 0 || node.owner == machine.host.identity.user) &&
                           !node.anyone_can_write());
      if (std::string python = python_in(machine, prefix); is_own && !python.empty()) return python;
    }
    if (folder == machine.home()) break;
  }
  return {};
}

std::string python_for(const Machine& machine, const Request& request) {
  if (is_path(machine, request.target)) {
    const std::string path = machine.path_typed_as(request.target);
    const std::string site = site_holding(path);
    if (site.empty()) return python_under(machine, path);
    const bool is_active = any_where(active_sites(machine), [&](const std::string& each) {
      return machine.files.real_path(each) == machine.files.real_path(site);
    });
    return is_active ? "" : python_in(machine, prefix_of_site(machine, site));
  }
  if (request.target.empty() && (request.states_needs() || !request.loader.empty())) return {};
  Machine project = machine;
  project.python = project_python(machine);
  const bool takes_it = !project.python.empty() && active_sites(project) != active_sites(machine) &&
                        !has_something_to_judge(machine, request.target) &&
                        has_something_to_judge(project, request.target);
  return takes_it ? project.python : "";
}

Target installed_target(const Machine& machine, const std::string& what) {
  if (is_path(machine, what)) return file_target(machine, what);
  const Framework* framework = find_framework(name_in(what));
  if (auto target =
          framework != nullptr ? framework_target(machine, framework->name) : std::nullopt) {
    return std::move(*target);
  }
  const Strings sites = active_sites(machine);
  throw std::invalid_argument(text(
      "{} is not installed in {}. Activate its environment, or name it with --python.{}",
      framework != nullptr ? std::string(framework->title) : text("'{}'", printable(what)),
      sites.empty() ? "the active Python environment" : printable(prose_list(sites, "or")),
      framework != nullptr ? "" : text(" A path needs a slash, as in ./{}.", printable(what))));
}

FoundTargets find_targets(const Machine& machine, const Request& request) {
  FoundTargets found;
  const bool names_environment =
      is_path(machine, request.target) &&
      !python_under(machine, machine.path_typed_as(request.target)).empty();
  if (!request.opened_files.empty()) {
    found.judged = {{StatedNeeds{.by_system = true, .files = request.opened_files}}};
  } else if (names_environment || (!request.states_needs() && request.loader.empty())) {
    const std::vector<Target> frameworks = framework_targets(machine);
    found = choose_frameworks(frameworks);
    found.packages = gpu_packages(machine, frameworks);
  } else if (!request.target.empty()) {
    const bool may_be_package =
        !is_path(machine, request.target) || is_library_name(file_name(request.target));
    const std::vector<Target> frameworks =
        may_be_package ? framework_targets(machine) : std::vector<Target>{};
    std::vector<Target> packages = packages_meant_by(machine, request.target, frameworks);
    found = packages.empty() ? FoundTargets{{installed_target(machine, request.target)}}
                             : choose_frameworks(frameworks_under(machine, packages, frameworks));
    found.packages = std::move(packages);
    refuse_other_release(machine, request.target,
                         (found.packages.empty() ? found.judged : found.packages).front());
  }
  if (found.judged.empty() &&
      (!found.packages.empty() || (request.builds && request.needs.empty()))) {
    found.judged = {driver_for(found.packages)};
  }
  if (found.judged.empty()) {
    found.judged = {stated_target(request.needs, request.cuda)};
    found.judged.front().subject = StatedNeeds{request.loader.empty() ? request.usually_by_system
                                                                      : request.loader == "system"};
  } else if (!request.needs.empty()) {
    for (Target& target : found.judged) add_stated_needs(machine, request.needs, target);
  }
  for (auto* targets : {&found.judged, &found.packages}) {
    for (Target& target : *targets) target.gpus = std::max(request.gpus.value_or(1), 0);
  }
  return found;
}

}  // namespace cuload::impl
