#include "diagnostics/fixes/package_fixes.hpp"

#include "catalog/releases.hpp"
#include "catalog/windows.hpp"
#include "diagnostics/fixes/fitting_builds.hpp"
#include "diagnostics/fixes/managers.hpp"
#include "diagnostics/fixes/place_fixes.hpp"
#include "machine/python.hpp"
#include "search/release.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

constexpr std::string_view manager_names[] = {"pip", "uv", "conda", "apt", "dnf", "system"};

struct Channel {
  Installer manager;
  std::string home{};
  std::string beside{};  ///< The site whose pip installs into `home`, where that is a folder apart.
};

/// Returns whether the framework finds NVIDIA's wheels in its environment without help.
bool uses_wheels(const PythonPackage& install) {
  return (install.framework == nullptr || install.framework->wheels >= WheelUse::on_its_path) &&
         !install.requirements.empty();
}

Channel channel_of(const Package& package) {
  return {package.is_wheel() ? Installer::pip : package.manager, package.home};
}

/// That of the file to replace, else of the libraries that work, else of the active environment.
Channel choose_channel(const Context& context, const std::string& replacing, Version cuda) {
  const Machine& machine = context.machine;
  const PythonPackage& install = context.target.package();
  if (uses_wheels(install)) return {Installer::pip, install.site};
  Strings files{replacing};
  for (const Resolved& resolved : context.found.libraries) {
    if (resolved.need.library->role != Role::driver) files.push_back(resolved.path);
  }
  const std::string conda = folder_meant_by(machine, machine.variables.get("CONDA_PREFIX"));
  for (const std::string& file : files) {
    const std::vector<Package> owners =
        file.empty() ? std::vector<Package>{} : owners_of(machine, file);
    // An environment outranks the system's packages, which need root, unless they are at fault.
    if (!owners.empty() && (owners.front().manager != Installer::apt ||
                            (file == replacing && !is_closed_to_user(machine)))) {
      return channel_of(owners.front());
    }
  }
  Strings sites = sites_near(machine, context.target);
  std::erase_if(sites, [](const std::string& site) { return !site.ends_with("-packages"); });
  const std::string venv = machine.variables.get("VIRTUAL_ENV");
  const bool has_wheels = cuda.major >= first_wheel_cuda && !sites.empty();
  const bool in_venv =
      !venv.empty() || (has_wheels && machine.files.is_file(path_in(
                                          prefix_of_site(machine, sites.front()), "pyvenv.cfg")));
  if (has_wheels && in_venv) return {Installer::pip, sites.front()};
  if (machine.files.is_folder(conda)) return {Installer::conda, conda};
  if (has_wheels && context.target.is_package()) {
    return {Installer::pip, sites.front()};
  }
  if (const std::string links = links_folder(context);
      has_wheels && !links.empty() && is_closed_to_user(machine)) {
    return {Installer::pip, links + "-wheels", sites.front()};
  }
  return {system_manager(machine)};
}

/// CUDA's release with its minor, which system packages have in their names.
Version full_cuda(const Context& context, Version cuda) {
  if (cuda.minor >= 0) return cuda;
  const Resolved* runtime = context.found.find(runtime_library());
  const Version installed =
      runtime != nullptr ? version_of(context.machine, runtime->path) : Version{};
  if (installed.major == cuda.major && installed.minor >= 0) {
    return {installed.major, installed.minor};
  }
  const Version driver = context.machine.observed.driver_cuda;
  // There was a driver for CUDA 12.7, and no toolkit.
  if (driver.major == cuda.major && driver != Version{12, 7}) return driver;
  // The newest major is still growing, and only its first release is sure to be in the repository.
  return cuda.major == all_toolkits().back().cuda.major ? Version{cuda.major, 0}
                                                        : last_release_of(cuda.major);
}

int major_of(const WantedLibrary& wanted) {
  const auto known = wanted.sonames.empty() ? std::nullopt : identify(wanted.sonames.front());
  return known ? known->suffix.major : wanted.need.version.major;
}

/// ">=9.2,<10", kept below the releases that have dropped this machine's GPUs.
std::string version_range(const Context& context, const WantedLibrary& wanted) {
  const int major = major_of(wanted);
  Version least =
      std::max({Version{major}, wanted.need.version,
                Version{wanted.need.built_against.major, wanted.need.built_against.minor}});
  Version before{major + 1};
  const GpuSupport* newest =
      find_gpu_support(wanted.need.library->name, {major, 999}, wanted.cuda.major);
  if (newest != nullptr && newest->last_for_older_gpus.known() &&
      any_where(context.machine.observed.devices, [&](const ObservedDevice& each) {
        return each.capability < newest->least_capability;
      })) {
    before = newest->first;
    if (least >= before) least = {major};
  }
  return text(">={},<{}", least.str(), before.str());
}

bool needs_range(const WantedLibrary& wanted) {
  return wanted.need.library->role == Role::addon || wanted.need.version.minor > 0;
}

std::string wheel_name(const WantedLibrary& wanted) {
  const bool merged =
      wanted.need.library->role == Role::toolkit && wanted.cuda.major >= first_merged_wheel_cuda;
  return merged ? std::string(wanted.need.library->packages.pip)
                : text("{}-cu{}", wanted.need.library->packages.pip, wanted.cuda.major);
}

std::string package_for(const Context& context, const Channel& channel,
                        const WantedLibrary& wanted) {
  const Library& library = *wanted.need.library;
  const Version cuda = full_cuda(context, wanted.cuda);
  if (channel.manager == Installer::pip) {
    const Requirement* pin = context.target.package().requirement_for(library);
    // The newest pin of one major serves every framework, in whichever order the commands are run.
    for (const Requirement& held : context.target.package().held_by_others) {
      if (held.name == wheel_name(wanted) && held.is_exact() &&
          held.least.major == major_of(wanted) && (pin == nullptr || held.least > pin->least) &&
          held.least >= wanted.need.version) {
        pin = &held;
      }
    }
    if (pin != nullptr && pin->is_exact() && pin->least >= wanted.need.version) {
      return pin->name + pin->specifier;
    }
    const bool ranged = needs_range(wanted) || wanted.cuda.major >= first_merged_wheel_cuda;
    return wheel_name(wanted) + (ranged ? version_range(context, wanted) : "");
  }
  if (channel.manager == Installer::conda) {
    if (library.role == Role::toolkit && cuda.major <= last_monolithic_conda_cuda) {
      return "cudatoolkit=" + cuda.str();
    }
    return std::string(library.packages.conda) +
           (needs_range(wanted) ? version_range(context, wanted) : "");
  }
  std::string_view pattern =
      channel.manager == Installer::apt ? library.packages.apt : library.packages.dnf;
  for (const PackageException& row : system_package_exceptions) {
    if (row.library == library.name && major_of(wanted) < row.before_major) {
      pattern = channel.manager == Installer::apt ? row.apt : row.dnf;
    }
  }
  // A toolkit library that must be of a later minor comes with that minor's toolkit.
  const bool later = wanted.need.version.major == cuda.major &&
                     wanted.need.version.minor > cuda.minor && library.role == Role::toolkit;
  return replace_all(with_cuda(pattern, later ? wanted.need.version : cuda), "{M}",
                     std::to_string(major_of(wanted)));
}

std::string destination(const Context& context, const Channel& channel,
                        const WantedLibrary& wanted) {
  const Library& library = *wanted.need.library;
  const Platform& platform = context.machine.platform();
  if (channel.manager == Installer::conda) return path_in(channel.home, platform.conda_folder);
  if (channel.manager == Installer::pip) {
    if (!library.packages.site_folder.empty()) {
      return path_in(channel.home, library.packages.site_folder);
    }
    const bool merged =
        library.role == Role::toolkit && wanted.cuda.major >= first_merged_wheel_cuda;
    return path_in(
        channel.home,
        merged ? text("nvidia/cu{}/{}", wanted.cuda.major, platform.merged_wheel_folder)
               : text("nvidia/{}/{}", library.packages.wheel_folder, platform.wheel_folder));
  }
  if (library.role == Role::addon) return default_places(context.machine)[1].folder;
  return text("/usr/local/cuda-{}/lib64", full_cuda(context, wanted.cuda).str());
}

/// What the target's loader needs on top of the install.
Change reaching(const Context& context, const Channel& channel, const WantedLibrary& wanted,
                const std::string& replacing) {
  const Machine& machine = context.machine;
  const std::string folder = destination(context, channel, wanted);
  const bool is_system = channel.manager == Installer::apt || channel.manager == Installer::dnf;
  const Resolved* resolved = context.found.find(*wanted.need.library);
  const bool is_searched =
      resolved != nullptr && any_where(resolved->attempts, [&](const Attempt& each) {
        return machine.files.real_path(each.place.folder) == machine.files.real_path(folder);
      });
  const bool in_the_way = !replacing.empty() && owners_of(machine, replacing).empty();
  Change change;
  const bool finds_it =
      is_system || is_searched || (uses_wheels(context.target.package()) && channel.beside.empty());
  if ((!context.target.uses_cuload() || !channel.beside.empty()) && (in_the_way || !finds_it)) {
    change = prepending(machine, {folder});
  }
  const bool has_bare_names =
      channel.manager == Installer::conda &&
      (wanted.need.library->role == Role::addon || wanted.cuda.major <= last_monolithic_conda_cuda);
  if (const std::string links = links_folder(context);
      !wanted.bare_name.empty() && !has_bare_names && !links.empty()) {
    change.extend(prepending(machine, {links}));
    change.links.push_back(
        {path_in(links, wanted.bare_name), path_in(folder, wanted.sonames.front())});
  }
  return change;
}

std::string install_command(const Context& context, const Channel& channel,
                            const Strings& packages) {
  const std::string names = command_line(context.shell, packages);
  switch (channel.manager) {
    case Installer::pip:
      return channel.beside.empty() ? install_wheels(context, channel.home, packages)
                                    : text("{} --no-deps --target {} {}",
                                           pip_command(context, channel.beside, "install"),
                                           quote(context.shell, channel.home), names);
    case Installer::conda: return install_with_conda(context, channel.home, packages);
    case Installer::apt: return "sudo apt-get install " + names;
    case Installer::dnf: return "sudo dnf install " + names;
    default: return {};
  }
}

/// What would take the place of another framework's cuDNN goes into a folder apart.
Channel sparing_others(const Context& context, Channel channel,
                       const std::vector<WantedLibrary>& libraries) {
  const std::string links = links_folder(context);
  const bool would_replace = any_where(libraries, [&](const WantedLibrary& wanted) {
    return any_where(context.target.package().held_by_others, [&](const Requirement& held) {
      // One wheel cannot be there in two majors, and the wheels for two CUDAs share their files.
      return held.name.starts_with(wanted.need.library->packages.pip) &&
             (held.name == wheel_name(wanted)) != (held.least.major == major_of(wanted));
    });
  });
  if (channel.manager != Installer::pip || !channel.beside.empty() || !would_replace ||
      links.empty()) {
    return channel;
  }
  return {Installer::pip, links + "-wheels", channel.home};
}

/// The framework's own extra, which also brings what is not a library, such as ptxas.
std::string extra_for(const PythonPackage& install, const Library& library) {
  const Requirement* requirement = install.requirement_for(library);
  if (!uses_wheels(install) || requirement == nullptr || requirement->extra.empty()) return {};
  return text("{}[{}]=={}", install.gpu_package->name, requirement->extra,
              install.gpu_package->version);
}

/// The wheel that holds a library of NVIDIA's that is not in the catalogue: libcufile.so.0.
const Requirement* requirement_holding(const PythonPackage& install, const std::string& soname) {
  const Strings pieces = words(lower(soname), "._");
  if (pieces.empty() || !soname.starts_with("lib")) return nullptr;
  return first_where(install.requirements, [&](const Requirement& each) {
    return fits_any(each.name, text("nvidia-{0} nvidia-{0}-cu??", pieces.front().substr(3)));
  });
}

Fix download_fix(const Channel& channel, std::string summary, std::string command) {
  return {std::move(summary), std::move(command), channel.manager >= Installer::apt, true, ""};
}

}  // namespace

Fix install_fix(const Context& context, const std::vector<WantedLibrary>& libraries,
                const std::string& replacing) {
  const Version cuda = libraries.front().cuda;
  const Channel channel =
      sparing_others(context, choose_channel(context, replacing, cuda), libraries);
  Strings titles;
  Strings packages;
  Change change;
  for (const WantedLibrary& wanted : libraries) {
    titles.push_back(describe(wanted.need, wanted.cuda));
    const std::string extra =
        channel.beside.empty() ? extra_for(context.target.package(), *wanted.need.library) : "";
    if (!extra.empty()) add_once(packages, extra);
    if (extra.empty() || needs_range(wanted)) {
      add_once(packages, package_for(context, channel, wanted));
    }
    change.extend(reaching(context, channel, wanted, replacing));
  }
  const std::string what = libraries.size() > 1 ? "them" : titles.front();
  const bool is_unpackaged = any_where(libraries, [&](const WantedLibrary& each) {
    const Library& library = *each.need.library;
    return library.role == Role::driver ||
           (channel.manager == Installer::conda && library.packages.conda.empty());
  });
  if (channel.manager == Installer::other || !cuda.known() || is_unpackaged) {
    return download_fix(
        {Installer::other},
        text("Install {} {}.", what,
             context.machine.is_windows() ? "with NVIDIA's installer"
                                          : "with your system's package manager, or from NVIDIA"),
        "");
  }
  if (channel.manager == Installer::conda) {
    packages.push_back("cuda-version=" + Version{cuda.major, context.target.cuda.minor}.str());
  }

  Strings overlapping;
  for (const Package& owner :
       replacing.empty() ? std::vector<Package>{} : owners_of(context.machine, replacing)) {
    // The wheels for each CUDA write to one folder.
    if (owner.is_wheel() && owner.name.starts_with("nvidia-") && channel.beside.empty() &&
        channel.manager == Installer::pip && owner.name != wheel_name(libraries.front())) {
      overlapping.push_back(owner.name);
    }
  }
  Strings commands{overlapping.empty()
                       ? install_command(context, channel, packages)
                       : replace_wheels(context, channel.home, overlapping, packages)};
  if (!change.empty()) commands.push_back(change_command(context.shell, change));
  return download_fix(
      channel,
      text("Install {}{}.", what,
           channel.manager >= Installer::apt ? " from NVIDIA's package repository"
           : channel.beside.empty()          ? ""
           : !context.target.is_package()
               ? " into a folder of your own"
               : " into a folder apart, as another framework here needs another cuDNN"),
      in_a_row(context.shell, commands));
}

Strings pinned_arguments(const Context& context, const Package& wheel) {
  Strings arguments{text("{}=={}", wheel.name, wheel.version)};
  const auto& own = context.target.package().gpu_package;
  if (own && own->name == wheel.name) append(arguments, index_options(context.target));
  return arguments;
}

Fix reinstall_fix(const Context& context, const Package& package) {
  std::string command = "sudo apt-get install --reinstall " + quote(context.shell, package.name);
  if (package.is_wheel()) {
    command = reinstall_wheels(context, package.home, pinned_arguments(context, package));
  }
  if (package.manager == Installer::conda) {
    command = install_with_conda(context, package.home,
                                 {text("{}={}", package.name, package.version)}, true);
  }
  return download_fix(channel_of(package), text("Reinstall {}.", package.name), command);
}

Fix untangle_fix(const Context& context, const std::vector<Package>& packages,
                 const Package& kept) {
  if (!kept.is_wheel()) return reinstall_fix(context, kept);
  Strings names;
  for (const Package& package : packages) add_once(names, package.name);
  Fix fix = reinstall_fix(context, kept);
  fix.summary = text("Remove {}, then install only {}.", prose_list(names), kept.name);
  std::erase(names, kept.name);
  // The first install shows that the download works, before anything is removed.
  fix.command = in_a_row(context.shell, {fix.command,
                                         text("{} {}", pip_command(context, kept.home, "uninstall"),
                                              command_line(context.shell, names)),
                                         fix.command});
  return fix;
}

Fix host_library_fix(const Context& context, const std::string& soname, const std::string& near) {
  const PythonPackage& install = context.target.package();
  if (const Requirement* wheel = requirement_holding(install, soname)) {
    return download_fix({Installer::pip},
                        text("Install {}, which {} asks for.", wheel->name, install.title()),
                        reinstall_wheels(context, install.site, {wheel->name + wheel->specifier}));
  }
  if (const WindowsLibrary* dll = first_where(windows_libraries, [&](const WindowsLibrary& each) {
        return fits_any(soname, each.names);
      })) {
    return {std::string(dll->remedy), std::string(dll->command), !dll->command.empty(), true, ""};
  }
  const HostLibrary* row =
      first_where(host_libraries, [&](const HostLibrary& each) { return each.soname == soname; });
  const std::string prefix =
      near.empty() ? ""
                   : conda_prefix_holding(context.machine, context.machine.files.real_path(near));
  const Channel channel = prefix.empty() || !site_holding(near).empty()
                              ? Channel{system_manager(context.machine)}
                              : Channel{Installer::conda, prefix};
  if (row == nullptr || channel.manager == Installer::other) {
    return advice(text("Install the package that has {}.", soname));
  }
  const std::string name(channel.manager == Installer::conda ? row->conda
                         : channel.manager == Installer::apt ? row->apt
                                                             : row->dnf);
  return download_fix(channel, text("Install the newest {}.", name),
                      install_command(context, channel, {name}));
}

std::string describe(const Package& package) {
  return text("{} package {}{}{}", manager_names[static_cast<size_t>(package.manager)],
              package.name, package.version.empty() ? "" : " ", package.version);
}

Fix upgrade_fix(const Context& context, const Resolved& resolved, Version least) {
  const Need need{resolved.need.library, least};
  const Strings sonames = names_for(need, context.found.cuda, context.machine.platform());
  if (sonames.empty()) {
    return advice(text("Use {} {} or newer, which belongs to a later CUDA.", need.library->title,
                       least.str()));
  }
  const std::string bare_name =
      resolved.names.front().ends_with(".so") ? resolved.names.front() : "";
  return install_fix(context, {{need, context.found.cuda, sonames, bare_name}}, resolved.path);
}

}  // namespace cuload::impl
