#include "targets/all_copies.hpp"

#include <set>

#include "machine/patterns.hpp"
#include "machine/python.hpp"
#include "search/choose_cuda.hpp"
#include "search/release.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"
#include "targets/environment_modules.hpp"
#include "targets/host_bounds.hpp"

namespace cuload::impl {
namespace {

using FoundCopies = std::vector<FoundCopy>;

/// They name folders for reasons that have nothing to do with libraries.
constexpr std::string_view incidental_variables[] = {"HOME", "PWD", "OLDPWD", "_", "TMPDIR"};

/// What lies below these is found anyway, and an entry that comes down to one meant nothing by it.
constexpr std::string_view broad_folders[] = {"/", "/usr", "/usr/local", "/opt"};

void add(FoundCopies& copies, const SearchFolders& places,
         FoundThrough through = FoundThrough::ordinary, const std::string& entry = "") {
  for (const SearchFolder& place : places) copies.push_back({place, through, entry});
}

/// A folder, the library folders below it, and those of an archive of NVIDIA's unpacked in it.
Strings with_folders_below(const Machine& machine, const std::string& folder) {
  if (contains(broad_folders, folder) || folder == parent_of(folder)) return {};
  Strings prefixes = folders_matching(machine, "*cud*", folder);
  prefixes.insert(prefixes.begin(), folder);
  Strings folders;
  for (const std::string& prefix : prefixes) {
    folders.push_back(prefix);
    for (const SearchFolder& place : prefix_places(machine, prefix, {})) {
      folders.push_back(place.folder);
    }
  }
  return folders;
}

/// The folders that an entry which misses its library may have been meant to name.
SearchFolders readings_of(const Machine& machine, const std::string& entry) {
  Strings folders = folders_spelt_in(machine, entry);
  const std::string plain = folder_meant_by(machine, entry);
  if (has_text(plain, "*")) append(folders, folders_matching(machine, plain));
  // Its last name is wrong: a wildcard, a file, or lib for lib64. But a stale /tmp/x does not name
  // /tmp.
  const bool is_guess = folders.empty();
  const bool is_bare_name =
      parent_of(plain) == machine.files.working_folder && !is_path(machine, entry);
  if (is_guess && !plain.empty() && !is_bare_name) folders.push_back(parent_of(plain));
  SearchFolders readings;
  for (const std::string& folder : folders) {
    for (const std::string& each : with_folders_below(machine, folder)) {
      readings.push_back({each, {OriginKind::search_path, machine.path_variable()}, !is_guess});
    }
  }
  return readings;
}

void add_malformed_entries(const Machine& machine, FoundCopies& copies) {
  const std::string value = machine.variables.get(machine.path_variable());
  std::set<std::string> reached;
  for (const SearchFolder& place : loader_path_places(machine, value)) {
    reached.insert(machine.files.real_path(place.folder));
  }
  for (const std::string& entry : machine.variables.entries_of(value)) {
    for (const SearchFolder& place : readings_of(machine, entry)) {
      // PATH is full of entries that are there for programs, and were never meant for a library.
      const bool is_incidental =
          machine.is_windows() && machine.files.is_folder(entry) && !has_text(lower(entry), "cud");
      if (!is_incidental && !reached.contains(machine.files.real_path(place.folder))) {
        add(copies, {place}, FoundThrough::malformed_entry, entry);
      }
    }
  }
}

void add_variables(const Machine& machine, FoundCopies& copies, FoundCopies& later) {
  for (const auto& [name, value] : machine.variables.all) {
    if (name == machine.path_variable() || !is_path(machine, value) ||
        contains(incidental_variables, name)) {
      continue;
    }
    const std::string letters = upper(name);
    const bool is_search_path =
        has_text(letters, "LIB") || letters.starts_with("LD") || name == "PATH";
    // Other variables can name anything, such as a share that is slow to mount.
    if (!is_search_path && !has_text(letters, "CU") && !has_text(letters, "PATH") &&
        !has_text(letters, "NV")) {
      continue;
    }
    for (const std::string& entry : entries_of_variable(machine, value)) {
      const std::string folder = folder_meant_by(machine, entry);
      // Only a variable that is meant for libraries vouches for its folder, or for the working one.
      const bool is_for_libraries = (is_search_path && name != "PATH") || has_text(letters, "CUD");
      if (!machine.files.is_folder(folder) ||
          (!is_for_libraries && machine.files.real_path(folder) == machine.files.working_folder)) {
        continue;
      }
      add(copies, {{folder, {OriginKind::other_variable, name}, is_for_libraries}},
          FoundThrough::other_variable);
      add(later, prefix_places(machine, file_name(folder) == "bin" ? parent_of(folder) : folder,
                               {OriginKind::near_variable, name}));
    }
  }
}

void add_likely(const Machine& machine, const Target& target, const Library* library,
                FoundCopies& copies) {
  Strings prefixes;
  if (!target.file().empty() && !target.is_package()) {
    const std::string folder = parent_of(machine.files.real_path(target.file()));
    // Whoever can write there can replace the target too, except in a folder such as /tmp.
    add(copies, {{folder, "beside the target", !machine.files.entry(folder).node.is_sticky()}});
    prefixes = {folder, parent_of(folder)};
  }
  const std::string caller = machine.variables.get("SUDO_USER");
  for (const std::string_view pattern : machine.platform().likely_prefixes) {
    append(prefixes, folders_matching(machine, pattern));
    // Under sudo, the home is root's, and the libraries are still in the user's.
    if (!caller.empty() && pattern.starts_with("~/")) {
      append(prefixes, folders_matching(machine, pattern.substr(2), "/home/" + caller));
    }
  }
  for (const EnvironmentModule& module : cuda_modules(machine)) {
    const Origin origin{OriginKind::module, module.name};
    for (const std::string& folder : module.folders) {
      add(copies, {{folder, origin}});
      add(copies, prefix_places(machine, folder, origin));
    }
  }
  if (machine.files_for_guesses) keep_most_promising(prefixes, limits::guessed_prefixes);
  Strings sites = sites_near(machine, target);
  for (const std::string& prefix : prefixes) {
    add(copies, prefix_places(machine, prefix, "likely place"));
    if (has_text(lower(prefix), "cud")) add(copies, {{prefix, "likely place"}});
    append(sites, sites_under(machine, prefix));
  }
  if (library != nullptr) add(copies, wheel_places(machine, *library, sites));
  for (const std::string& site : sites) {
    add(copies, {{path_in(site, "torch/lib"), OriginKind::wheel}});
  }
}

/// Collects the copies in folders, and looks in each folder once.
class Collector {
 public:
  Collector(const Library* library, const std::string& name) : library_(library), name_(name) {}

  void look_in(const Machine& machine, FoundCopies folders, size_t most = SIZE_MAX) {
    std::set<std::string> with_copies;
    for (FoundCopy& folder : folders) {
      if (with_copies.size() == most) return;
      const std::string real = machine.files.real_path(folder.place.folder);
      if (file_name(real) == "stubs" || !machine.files.is_folder(real) ||
          !seen_.insert(real).second) {
        continue;
      }
      for (const std::string& file : machine.files.names_in(real)) {
        const auto known = library_ != nullptr ? identify(file) : std::nullopt;
        if (known ? known->library != library_ || known->part != nullptr
                  : machine.platform().folded(file) != name_) {
          continue;
        }
        folder.path = path_in(folder.place.folder, file);
        copies.push_back(folder);
        with_copies.insert(real);
      }
    }
  }

  FoundCopies copies;

 private:
  const Library* library_;
  const std::string& name_;
  std::set<std::string> seen_;
};

/// Returns the majors of copies that no search comes to, or whose name is all that is left of them.
CudaMajors majors_elsewhere(const Machine& searched, const std::vector<Need>& needs) {
  const Machine machine = bounded_for_host(searched);
  CudaMajors majors;
  for (const Need& need : needs) {
    for (const FoundCopy& copy : find_all_copies(machine, {}, need.library, "")) {
      const int read = cuda_major_of(machine, copy.path);
      const int major = read >= 0 ? read : only_cuda_major(identify(file_name(copy.path)));
      if (major >= 0) majors.insert(major);
    }
  }
  return majors;
}

}  // namespace

std::vector<FoundCopy> find_all_copies(const Machine& machine, const Target& target,
                                       const Library* library, const std::string& name) {
  Machine guessing = machine;
  guessing.files = machine.files_for_guesses.value_or(machine.files);
  Collector collector(library, name);
  FoundCopies misnamed;
  FoundCopies later;
  add_malformed_entries(guessing, misnamed);
  add_variables(guessing, misnamed, later);
  collector.look_in(guessing, std::move(misnamed));

  FoundCopies searched;
  if (library != nullptr) {
    add(searched, wheel_places(machine, *library, sites_near(machine, target)));
  } else if (fits_any(name, "libcu* libnv* cu*.dll nv*.dll")) {
    // NVIDIA publishes more libraries than the tables know, some in a folder of their own.
    add(searched, wheel_places_with(machine, {name}, sites_near(machine, target)));
  }
  for (const SearchStep step : own_search_steps()) {
    add(searched, step(machine, library != nullptr ? *library : runtime_library(),
                       library != nullptr ? file_names(*library, {}, -1, machine.platform())
                                          : Strings{name}));
  }
  collector.look_in(machine, std::move(searched));

  for (const std::string& folder : configured_folders(machine)) {
    add(later, {{folder, "ld.so.conf"}});
  }
  add_likely(guessing, target, library, later);
  collector.look_in(guessing, std::move(later),
                    machine.files_for_guesses ? limits::guessed_copies : SIZE_MAX);
  return std::move(collector.copies);
}

Version choose_cuda_widely(const Machine& machine, const std::vector<Need>& needs) {
  return choose_cuda(machine, needs, majors_elsewhere);
}

Strings entries_of_variable(const Machine& machine, const std::string& value) {
  return machine.variables.entries_of(value.starts_with("-L")
                                          ? replace_all(value.substr(2), " -L", ";")
                                          : replace_all(value, " -L", ";"));
}

Strings folders_spelt_in(const Machine& machine, const std::string& entry) {
  if (entry.size() > limits::path_bytes) return {};
  const auto meant_by = [&](const std::string& spelling) {
    for (const std::string& each :
         {spelling, replace_all(spelling, "\\", "/"), spelling.substr(spelling.find('=') + 1),
          "/" + spelling, "~/" + spelling}) {
      if (std::string folder = folder_meant_by(machine, each); machine.files.is_folder(folder)) {
        return folder;
      }
    }
    return std::string();
  };
  Strings folders{meant_by(entry)};
  for (const std::string& piece : folders.front().empty() ? words(entry, " ,\t\n") : Strings{}) {
    add_once(folders, meant_by(piece));
  }
  // Two folders with no colon between them.
  for (size_t at = entry.find('/', 1); folders == Strings{""} && at != std::string::npos;
       at = entry.find('/', at + 1)) {
    const Strings halves{entry.substr(0, at), entry.substr(at)};
    if (machine.files.is_folder(halves[0]) && machine.files.is_folder(halves[1]) &&
        words(halves[1], "/").size() > 1) {
      folders = halves;
    }
  }
  std::erase(folders, "");
  return folders;
}

Strings configured_folders(const Machine& machine) {
  Strings files{"/etc/ld.so.conf"};
  for (const std::string& name : machine.files.names_in("/etc/ld.so.conf.d")) {
    if (name.ends_with(".conf")) files.push_back(path_in("/etc/ld.so.conf.d", name));
  }
  Strings folders;
  for (const std::string& file : files) {
    for (const std::string& line : words(machine.files.contents(file), "\r\n")) {
      if (line.starts_with('/')) folders.emplace_back(trim(line.substr(0, line.find('#'))));
    }
  }
  return folders;
}

Strings sites_near(const Machine& machine, const Target& target) {
  Strings sites;
  const std::string caller =
      machine.process ? machine.process->module : machine.files.real_path(target.file());
  for (const std::string& site : {target.package().site, site_holding(caller)}) {
    if (!site.empty()) add_once(sites, site);
  }
  for (const std::string& site : active_sites(machine)) add_once(sites, site);
  return sites;
}

}  // namespace cuload::impl
