#include "snapshot/repeated_environments.hpp"

#include "machine/patterns.hpp"
#include "machine/python.hpp"
#include "search/places.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"
#include "targets/all_copies.hpp"

namespace cuload::impl {
namespace {

/// conda's base does not count, since it holds the others.
bool is_lone_environment(const Files& files, const std::string& prefix) {
  return (files.is_folder(path_in(prefix, "conda-meta")) ||
          files.is_file(path_in(prefix, "pyvenv.cfg"))) &&
         !files.is_folder(path_in(prefix, "envs"));
}

/// Returns each of NVIDIA's files with its size. The version of Python makes no difference to it.
std::set<std::string> nvidia_files_in(const Machine& machine, const std::string& prefix) {
  std::set<std::string> files;
  const auto add_folder = [&](const std::string& folder, const std::string& base) {
    for (const std::string& name : machine.files.names_in(folder)) {
      if (!identify(name)) continue;
      const std::string path = path_in(folder, name);
      files.insert(text("{} {}", path.substr(base.size()), machine.files.entry(path).node.size));
    }
  };
  for (const SearchFolder& place : prefix_places(machine, prefix, {})) {
    add_folder(place.folder, prefix);
  }
  for (const std::string& site : sites_under(machine, prefix)) {
    for (const char* pattern :
         {"nvidia/*/*", "nvidia/*/bin/*", "torch/lib", "tensorrt_libs", "cutensor/*"}) {
      for (const std::string& folder : folders_matching(machine, pattern, site)) {
        add_folder(folder, site);
      }
    }
  }
  return files;
}

/// Returns the real paths that these paths and the variables lead to, and the folders above them.
std::set<std::string> folders_in_use(const Machine& machine, Strings paths) {
  paths.push_back(active_python(machine));
  for (const auto& [name, value] : machine.variables.all) {
    // Other variables can name anything, such as a share that is slow to mount.
    if (fits_any(upper(name), "*PATH* *LIB* *CU* *NV* *CONDA* LD*")) {
      append(paths, entries_of_variable(machine, value));
    }
  }
  std::set<std::string> folders;
  for (const std::string& path : paths) {
    std::string folder = machine.files.real_path(folder_meant_by(machine, path));
    while (is_absolute(folder) && folders.insert(folder).second) folder = parent_of(folder);
  }
  return folders;
}

}  // namespace

Strings repeated_environments(const Machine& machine, const Strings& searched) {
  // A snapshot keeps each of NVIDIA's files that has been looked at.
  Machine unrecorded = machine;
  unrecorded.files = machine.files.with_own_cache();
  std::set<std::string> settled = folders_in_use(unrecorded, searched);
  std::set<std::set<std::string>> kinds;
  Strings repeated;
  for (const std::string_view pattern : machine.platform().likely_prefixes) {
    for (const std::string& prefix : folders_matching(unrecorded, pattern)) {
      const std::string real = unrecorded.files.real_path(prefix);
      if (is_lone_environment(unrecorded.files, real) && settled.insert(real).second &&
          !kinds.insert(nvidia_files_in(unrecorded, real)).second) {
        repeated.push_back(real);
      }
    }
  }
  return repeated;
}

}  // namespace cuload::impl
