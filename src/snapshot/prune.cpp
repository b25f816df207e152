#include "snapshot/prune.hpp"

#include "catalog/libraries.hpp"
#include "machine/hardware.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

using Paths = std::set<std::string>;

/// Folders and links of the system's, and names that are found by listing. None is a secret.
constexpr std::string_view system_paths =
    "/dev /dev/* /proc /proc/* /sys /etc/* /lib /lib32 /lib64 /lib/* /lib64/* /usr/lib /usr/lib64 "
    "/usr/lib/*-linux-* /usr/lib/wsl/* /sys/module/* /sys/bus/pci/devices /sys/*/driver "
    "/usr/lib/modules/* /var/lib/dkms/* /run/cdi/* */conda-meta */glibc-hwcaps */libnvidia-* "
    "*/gcc-* */g++-* */hooks.d/*nvidia*";

bool is_foreign_device(const std::string& path, const std::string& contents) {
  return fits_pattern(path, "/sys/*/vendor") && trim(contents) != nvidia_vendor;
}

void keep_with_folders(std::string path, Paths& kept) {
  while (is_absolute(path) && kept.insert(path).second) path = parent_of(path);
}

/// Keeps every link and folder that the path passes through.
void keep_route(const Machine& machine, const std::string& path, Paths& kept, Paths& routes) {
  if (!is_absolute(path) || !routes.insert(path).second || path == parent_of(path) ||
      path.size() > limits::path_bytes) {
    return;
  }
  keep_route(machine, parent_of(path), kept, routes);
  if (!machine.files.is_folder(parent_of(path))) return;
  const std::string folder = machine.files.real_path(parent_of(path));
  keep_with_folders(machine.files.entry(path).real_path, kept);
  const std::string target = machine.files.link_target(path);
  if (target.empty()) return;
  keep_with_folders(path_in(folder, file_name(path)), kept);
  keep_route(machine, is_absolute(target) ? target : path_in(folder, target), kept, routes);
}

Paths paths_to_keep(const Machine& machine, const Strings& searched) {
  Paths kept;
  Paths routes;
  for (const std::string& path : searched) keep_route(machine, path, kept, routes);
  const FileCache& all = machine.files.cache();
  for (const std::string& path : std::set(all.found)) keep_route(machine, path, kept, routes);
  for (const auto& [path, binary] : all.headers) keep_with_folders(path, kept);
  for (const auto& [path, contents] : all.contents) {
    if (!is_foreign_device(path, contents)) keep_with_folders(path, kept);
  }
  Strings links;
  for (const auto& [path, node] : all.nodes) {
    if (node.kind == NodeKind::missing) continue;
    if (identify(file_name(path)) || fits_any(path, system_paths)) keep_with_folders(path, kept);
    if (node.kind == NodeKind::link) links.push_back(path);
  }
  // A link to a folder that no search went through says only how the user has arranged their home.
  for (const std::string& link : links) {
    const bool is_personal =
        machine.files.is_folder(link) && is_inside(link, machine.files.real_path(machine.home()));
    if (kept.contains(link) ||
        (!is_personal && kept.contains(machine.files.entry(link).real_path))) {
      keep_route(machine, link, kept, routes);
    }
  }
  return kept;
}

template <class Value>
void copy_kept(const FileCache::Table<Value>& from, FileCache::Table<Value>& to, const Paths& kept,
               bool by_key = false) {
  for (const auto& [key, value] : from) {
    if (kept.contains(by_key ? path_of_key(key) : key)) to.emplace(key, value);
  }
}

void copy_nodes(const FileCache& all, const Paths& kept, FileCache& cache) {
  for (const auto& [path, node] : all.nodes) {
    const bool is_missing = node.kind == NodeKind::missing;
    if (!kept.contains(parent_of(path)) || (is_missing && identify(file_name(path)))) continue;
    if (!is_missing && !kept.contains(path) && node.kind != NodeKind::denied) {
      cache.pruned.insert(parent_of(path));
      continue;
    }
    Node& saved = cache.nodes[path] = node;
    if (node.kind != NodeKind::file) saved.size = 0;
  }
  for (const auto& [folder, names] : all.folders) {
    if (!kept.contains(folder)) continue;
    Strings& listed = cache.folders[folder];
    std::copy_if(names.begin(), names.end(), std::back_inserter(listed),
                 [&, &above = folder](const std::string& name) {
                   return kept.contains(path_in(above, name));
                 });
  }
}

/// Adds what a later question may ask of the files that are kept, and this check has not.
void describe_whole(const Machine& machine, FileCache& kept) {
  for (const auto& [path, binary] : kept.headers) {
    const auto known = identify(binary.soname);
    if (!known) kept.recorded_needs[path] = machine.binaries().recorded_needs(path);
    if (!known || known->part == nullptr || known->part->shows_gpu_code) {
      kept.gpu_code[path] = machine.binaries().gpu_code(path);
    }
  }
  const auto add_access = [&](const std::string& path, Access wanted) {
    kept.access[key_of(path, name_of(wanted))] = machine.files.allows(path, wanted);
  };
  for (const auto& [path, node] : kept.nodes) {
    if (node.kind == NodeKind::missing) continue;
    if (is_inside(path, "/dev") && node.kind != NodeKind::folder) {
      add_access(path, Access::read_write);
    }
    if (!identify(file_name(path))) continue;
    if (node.kind == NodeKind::file) add_access(path, Access::read);
    add_access(parent_of(path), Access::write);
  }
}

}  // namespace

Machine pruned(const Machine& machine, Environment variables, const Strings& searched,
               const Strings& repeated) {
  const Paths kept = paths_to_keep(machine, searched);
  const FileCache& all = machine.files.cache();
  auto cache = std::make_shared<FileCache>();
  copy_nodes(all, kept, *cache);
  copy_kept(all.headers, cache->headers, kept);
  copy_kept(all.gpu_code, cache->gpu_code, kept);
  copy_kept(all.recorded_needs, cache->recorded_needs, kept);
  copy_kept(all.constants, cache->constants, kept, true);
  copy_kept(all.exported_numbers, cache->exported_numbers, kept, true);
  copy_kept(all.access, cache->access, kept, true);
  for (const auto& [name, paths] : all.cached) {
    if (!paths.empty()) cache->cached.emplace(name, paths);
  }
  for (const auto& [path, contents] : all.contents) {
    if (kept.contains(path)) cache->contents[path] = relevant_lines(*cache, path, contents);
  }
  describe_whole(machine, *cache);
  keep_relevant_symbols(machine, repeated, *cache);

  Machine replay(cache, std::move(variables), machine.platform());
  replay.host = machine.host;
  replay.path_chooses_python = machine.path_chooses_python;
  replay.files.working_folder = machine.files.working_folder;
  for (const std::string& folder : machine.files.avoided()) replay.files.avoid(folder);
  return replay;
}

}  // namespace cuload::impl
