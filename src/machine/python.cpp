#include "machine/python.hpp"

#include "machine/patterns.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

/// The innermost activated environment, or "".
std::string activated_prefix(const Machine& machine) {
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (machine.is_folder(machine.variable(name))) return machine.variable(name);
  }
  return {};
}

Strings sites_of_prefix(const Machine& machine, const std::string& prefix,
                        const std::string& python) {
  const std::string& settings = machine.contents(path_in(prefix, "pyvenv.cfg"));
  const bool is_venv = !settings.empty();
  Strings sites = is_venv ? sites_under(machine, prefix) : Strings{};
  if (is_venv && lower(field(settings, "include-system-site-packages", '=')) != "true") {
    return sites;
  }

  const std::string base = is_venv ? parent_of(field(settings, "home", '=')) : prefix;
  Strings shared = machine.variable("PYTHONNOUSERSITE").empty() && !machine.variable("HOME").empty()
                       ? sites_under(machine, path_in(machine.variable("HOME"), ".local"))
                       : Strings{};
  append(shared, sites_under(machine, base));
  // Several versions of Python can share a prefix; the interpreter's real name tells which this is.
  const std::string versioned = file_name(machine.real_path(python));
  for (const std::string& site : shared) {
    const std::string folder = file_name(parent_of(site));
    if (!has_text(versioned, ".") || !has_text(folder, ".") || folder == versioned) {
      sites.push_back(site);
    }
  }
  return sites;
}

/// pyenv puts a script on PATH, which starts the release that the nearest setting names.
std::string behind_shim(const Machine& machine, const std::string& python) {
  if (file_name(parent_of(python)) != "shims") return python;
  const std::string home = parent_of(parent_of(python));
  std::string setting = machine.variable("PYENV_VERSION");
  for (std::string folder = machine.working_folder; setting.empty(); folder = parent_of(folder)) {
    setting = machine.contents(path_in(folder, ".python-version"));
    if (folder == parent_of(folder)) break;
  }
  if (setting.empty()) setting = machine.contents(path_in(home, "version"));
  const Strings releases = words(setting, ": \t\r\n");
  const std::string real =
      releases.empty()
          ? ""
          : first_file_matching(
                machine,
                text("versions/{0}/bin/python versions/{0}.*/bin/python", releases.front()), home);
  return real.empty() ? python : real;
}

Strings sites_of(const Machine& machine, const std::string& python) {
  const std::string beside = parent_of(parent_of(machine.absolute(python)));
  const bool is_venv = machine.is_file(path_in(beside, "pyvenv.cfg"));
  return sites_of_prefix(
      machine, is_venv ? beside : parent_of(parent_of(machine.real_path(python))), python);
}

}  // namespace

std::string find_on_path(const Machine& machine, std::string_view name) {
  for (const std::string& folder : words(machine.variable("PATH"), ":")) {
    if (folder.starts_with('/') && machine.is_file(path_in(folder, name))) {
      return path_in(folder, name);
    }
  }
  return {};
}

std::string active_python(const Machine& machine) {
  if (!machine.python.empty()) return behind_shim(machine, machine.python);
  const std::string prefix = activated_prefix(machine);
  if (!prefix.empty() && machine.is_file(path_in(prefix, "bin/python"))) {
    return path_in(prefix, "bin/python");
  }
  const std::string python = find_on_path(machine, "python");
  return behind_shim(machine, python.empty() ? find_on_path(machine, "python3") : python);
}

std::string python_meant_by(const Machine& machine, const std::string& typed) {
  const std::string path = machine.path_typed_as(typed);
  if (machine.is_file(path) && has_text(typed, "/")) return path;
  if (machine.is_file(path_in(path, "bin/python"))) return path_in(path, "bin/python");
  return has_text(typed, "/") ? "" : find_on_path(machine, typed);
}

Version python_version(const Machine& machine) {
  Strings paths = active_sites(machine);
  paths.insert(paths.begin(), machine.real_path(active_python(machine)));
  for (const std::string& name : words(join(paths, "/"), "/")) {
    const auto version =
        name.starts_with("python3.") ? Version::parse(name.substr(6)) : std::nullopt;
    if (version) return {version->major, version->minor};
  }
  return {};
}

Strings sites_under(const Machine& machine, const std::string& prefix) {
  Strings sites;
  for (const std::string_view pattern : site_folders) {
    for (const std::string& site : folders_matching(machine, pattern, prefix)) {
      // conda links python3.1 to python3.11, and a venv links lib64 to lib.
      if (machine.link_target(parent_of(site)).empty() &&
          machine.link_target(parent_of(parent_of(site))).empty()) {
        sites.push_back(site);
      }
    }
  }
  return sites;
}

Strings active_sites(const Machine& machine) {
  Strings sites;
  for (const std::string& entry : words(machine.variable("PYTHONPATH"), ":")) {
    // The working folder is not one to load from.
    if (entry.starts_with('/') && machine.is_folder(entry)) sites.push_back(entry);
  }
  const std::string prefix = machine.python.empty() ? activated_prefix(machine) : "";
  const std::string python = active_python(machine);
  if (!prefix.empty()) {
    append(sites, sites_of_prefix(machine, prefix, python));
  } else if (!python.empty()) {
    append(sites, sites_of(machine, python));
  }
  return sites;
}

std::string site_holding(const std::string& path) {
  for (const std::string_view name : {"/site-packages/", "/dist-packages/"}) {
    if (const size_t at = path.rfind(name); at != std::string::npos) {
      return path.substr(0, at + name.size() - 1);
    }
  }
  return {};
}

}  // namespace cuload::impl
