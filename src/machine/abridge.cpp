#include "machine/abridge.hpp"

#include "catalog/libraries.hpp"
#include "machine/hardware.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

using Paths = std::set<std::string>;

/// Whether these exist is itself a fact, and their names are nobody's secret.
constexpr std::string_view system_paths =
    "/dev/* /proc/* /etc/* /run/.* /.* /lib /lib32 /lib64 /lib/* /lib64/* /usr/lib /usr/lib64 "
    "/usr/lib/*-linux-* /usr/lib/wsl/* /sys/module/* /sys/bus/pci/devices */conda-meta "
    "*/glibc-hwcaps "
    "*/bin/python */bin/python3 /sys/*/driver";

bool is_foreign_device(const std::string& path, const std::string& contents) {
  return fits_pattern(path, "/sys/*/vendor") && trim(contents) != nvidia_vendor;
}

void keep_with_folders(std::string path, Paths& kept) {
  while (is_absolute(path) && kept.insert(path).second) path = parent_of(path);
}

Paths paths_to_keep(const Machine& machine, const Strings& searched) {
  Paths kept;
  for (const std::string& path : searched) keep_with_folders(machine.entry(path).real_path, kept);
  const Inventory& all = machine.inventory();
  for (const std::string& path : all.climbed_from) keep_with_folders(path, kept);
  for (const auto& [path, binary] : all.elves) keep_with_folders(path, kept);
  for (const auto& [path, contents] : all.contents) {
    if (!is_foreign_device(path, contents)) keep_with_folders(path, kept);
  }
  Strings links;
  for (const auto& [path, node] : all.nodes) {
    if (node.kind == NodeKind::missing) continue;
    if (identify(file_name(path)) || fits_any(path, system_paths)) keep_with_folders(path, kept);
    if (node.kind == NodeKind::link) links.push_back(path);
  }
  // What a kept link leads to, and the links that lead to what is kept.
  for (size_t before = 0; before != kept.size();) {
    before = kept.size();
    for (const std::string& link : links) {
      const std::string& real = machine.entry(link).real_path;
      const bool was_searched =
          any_where(searched, [&](const std::string& each) { return is_inside(each, link); });
      if (!kept.contains(link) && !kept.contains(real) && !was_searched) continue;
      keep_with_folders(link, kept);
      keep_with_folders(real, kept);
    }
  }
  return kept;
}

template <class Value>
void copy_kept(const Inventory::Table<Value>& from, Inventory::Table<Value>& to, const Paths& kept,
               bool by_key = false) {
  for (const auto& [key, value] : from) {
    if (kept.contains(by_key ? path_of_key(key) : key)) to.emplace(key, value);
  }
}

void copy_nodes(const Inventory& all, const Paths& kept, Inventory& inventory) {
  for (const auto& [path, node] : all.nodes) {
    const bool is_missing = node.kind == NodeKind::missing;
    if (!kept.contains(parent_of(path)) || (is_missing && identify(file_name(path)))) continue;
    if (!is_missing && !kept.contains(path) && node.kind != NodeKind::denied) {
      inventory.abridged.insert(parent_of(path));
      continue;
    }
    Node& saved = inventory.nodes[path] = node;
    if (node.kind != NodeKind::file) saved.size = 0;
  }
  for (const auto& [folder, names] : all.folders) {
    if (!kept.contains(folder)) continue;
    Strings& listed = inventory.folders[folder];
    std::copy_if(names.begin(), names.end(), std::back_inserter(listed),
                 [&, &above = folder](const std::string& name) {
                   return kept.contains(path_in(above, name));
                 });
  }
}

}  // namespace

Machine abridged(const Machine& machine, Environment variables, const Strings& searched) {
  const Paths kept = paths_to_keep(machine, searched);
  const Inventory& all = machine.inventory();
  auto inventory = std::make_shared<Inventory>();
  copy_nodes(all, kept, *inventory);
  copy_kept(all.elves, inventory->elves, kept);
  copy_kept(all.gpu_code, inventory->gpu_code, kept);
  copy_kept(all.recorded_needs, inventory->recorded_needs, kept);
  copy_kept(all.constants, inventory->constants, kept, true);
  copy_kept(all.exported_numbers, inventory->exported_numbers, kept, true);
  copy_kept(all.access, inventory->access, kept, true);
  for (const auto& [name, paths] : all.cached) {
    if (!paths.empty()) inventory->cached.emplace(name, paths);
  }
  for (const auto& [path, contents] : all.contents) {
    if (kept.contains(path)) inventory->contents[path] = telling_lines(*inventory, path, contents);
  }
  keep_telling_symbols(machine, *inventory);

  Machine sealed(inventory, std::move(variables));
  sealed.cpu = machine.cpu;
  sealed.identity = machine.identity;
  sealed.working_folder = machine.working_folder;
  for (const std::string& folder : machine.avoided()) sealed.avoid(folder);
  return sealed;
}

}  // namespace cuload::impl
