#include "search/survey.hpp"

#include <set>

#include "machine/patterns.hpp"
#include "machine/python.hpp"
#include "search/inspect.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

using Sightings = std::vector<Sighting>;

/// They name folders for reasons that have nothing to do with libraries.
constexpr std::string_view incidental_variables[] = {"HOME", "PWD", "OLDPWD", "_", "TMPDIR"};

void add(Sightings& sightings, const Places& places, Lead lead = Lead::ordinary,
         const std::string& entry = "") {
  for (const Place& place : places) sightings.push_back({place, lead, entry});
}

/// The folders that an entry which misses its library may have been meant to name.
Strings readings_of(const Machine& machine, const std::string& entry) {
  Strings spellings{entry, replace_all(entry, "\\", "/"), entry.substr(entry.find('=') + 1)};
  append(spellings, words(entry, " ,\t\n"));
  Strings folders;
  for (const std::string& spelling : spellings) {
    const std::string folder = folder_meant_by(machine, spelling);
    if (folder.empty()) continue;
    folders.push_back(folder);
    if (has_text(folder, "*")) append(folders, folders_matching(machine, folder));
    if (!machine.exists(folder))
      folders.push_back(parent_of(folder));  // A wildcard or a file name ends it.
    if (!spelling.starts_with('/'))
      append(folders, Strings{"/" + spelling, path_in(machine.variable("HOME"), spelling)});
  }
  for (const std::string& prefix : Strings(folders)) {
    if (prefix == "/" || prefix == "/usr") continue;
    for (const Place& place : prefix_places(machine, prefix, "")) folders.push_back(place.folder);
  }
  return folders;
}

void add_malformed_entries(const Machine& machine, Sightings& sightings) {
  const std::string value = machine.variable(origin::library_path);
  Strings reached;
  for (const Place& place : search_path_places(machine, value, origin::library_path, ""))
    reached.push_back(machine.real_path(place.folder));
  for (const std::string& entry : words(value, ":;")) {
    for (const std::string& folder : readings_of(machine, entry)) {
      if (!contains(reached, machine.real_path(folder)))
        add(sightings, {{folder, std::string(origin::library_path), true}}, Lead::malformed_entry,
            entry);
    }
  }
}

void add_variables(const Machine& machine, Sightings& sightings, Sightings& later) {
  for (const auto& [name, value] : machine.environment) {
    if (name == origin::library_path || !has_text(value, "/") ||
        contains(incidental_variables, name))
      continue;
    const std::string letters = upper(name);
    const bool is_search_path =
        has_text(letters, "LIB") || has_text(letters, "LD_") || name == "PATH";
    // Other variables can name anything, such as a share that is slow to mount.
    if (!is_search_path && !has_text(letters, "CU") && !has_text(letters, "PATH") &&
        !has_text(letters, "NV"))
      continue;
    for (const std::string& entry : words(value, ":;")) {
      const std::string folder = folder_meant_by(machine, entry);
      if (!machine.is_folder(folder)) continue;
      add(sightings, {{folder, name, true}}, Lead::other_variable);
      add(later, prefix_places(machine, file_name(folder) == "bin" ? parent_of(folder) : folder,
                               text("near {}", name)));
    }
  }
}

void add_configured(const Machine& machine, Sightings& sightings) {
  Strings files{"/etc/ld.so.conf"};
  for (const std::string& name : machine.names_in("/etc/ld.so.conf.d")) {
    if (name.ends_with(".conf")) files.push_back(path_in("/etc/ld.so.conf.d", name));
  }
  for (const std::string& file : files) {
    for (const std::string& line : words(machine.contents(file), "\r\n")) {
      if (line.starts_with('/'))
        add(sightings,
            {{std::string(trim(line.substr(0, line.find('#')))), std::string(origin::configured)}});
    }
  }
}

void add_likely(const Machine& machine, const Target& target, const Library* library,
                Sightings& sightings) {
  Strings prefixes;
  if (!target.file.empty()) {
    const std::string folder = parent_of(machine.real_path(target.file));
    add(sightings, {{folder, "beside the target", true}});
    prefixes = {folder, parent_of(folder)};
  }
  for (const std::string_view pattern : likely_prefixes)
    append(prefixes, folders_matching(machine, pattern));
  Strings sites = sites_near(machine, target);
  for (const std::string& prefix : prefixes) {
    add(sightings, prefix_places(machine, prefix, "likely place"));
    append(sites, sites_under(machine, prefix));
  }
  if (library != nullptr) add(sightings, wheel_places(machine, *library, sites));
  for (const std::string& site : sites) add(sightings, {{path_in(site, "torch/lib"), "pip"}});
}

Sightings folders_to_survey(const Machine& machine, const Target& target, const Library* library,
                            const std::string& name) {
  Sightings folders;
  Sightings later;
  add_malformed_entries(machine, folders);
  add_variables(machine, folders, later);
  if (library != nullptr)
    add(folders, wheel_places(machine, *library, sites_near(machine, target)));
  add_configured(machine, later);
  for (const SearchStep step : own_search_steps()) {
    add(folders, step(machine, library != nullptr ? *library : runtime_library(),
                      library != nullptr ? file_names(*library, {}) : Strings{name}));
  }
  append(folders, later);
  add_likely(machine, target, library, folders);
  return folders;
}

}  // namespace

std::vector<Sighting> survey(const Machine& machine, const Target& target, const Library* library,
                             const std::string& name) {
  Sightings sightings;
  std::set<std::string> seen;
  for (Sighting& folder : folders_to_survey(machine, target, library, name)) {
    const std::string real = machine.real_path(folder.place.folder);
    if (file_name(real) == "stubs" || !seen.insert(real).second) continue;
    for (const std::string& file : machine.names_in(real)) {
      const auto known = library != nullptr ? identify(file) : std::nullopt;
      if (known ? known->library != library || known->part != nullptr : file != name) continue;
      folder.path = path_in(folder.place.folder, file);
      sightings.push_back(folder);
    }
  }
  return sightings;
}

Strings sites_near(const Machine& machine, const Target& target) {
  Strings sites;
  const std::string caller =
      machine.process ? machine.process->module : machine.real_path(target.file);
  for (const std::string& site : {target.install.site, site_holding(caller)}) {
    if (!site.empty()) add_once(sites, site);
  }
  for (const std::string& site : active_sites(machine)) add_once(sites, site);
  return sites;
}

Strings folders_in_variables(const Machine& machine) {
  Strings names{std::string(origin::library_path), "PATH", "CONDA_PREFIX", "VIRTUAL_ENV", "HOME"};
  append(names, Strings(std::begin(prefix_variables), std::end(prefix_variables)));
  Strings folders;
  for (const auto& [name, value] : machine.environment) {
    if (!contains(names, name) && !name.starts_with("CULOAD_") && !name.starts_with("FLAGS_"))
      continue;
    for (const std::string& entry : words(value, ":;")) {
      if (entry.starts_with('/')) add_once(folders, entry);
    }
  }
  return folders;
}

}  // namespace cuload::impl
