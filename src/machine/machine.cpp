#include "machine/machine.hpp"

#include <unordered_map>

#include "binary/bytes.hpp"
#include "support/limits.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

template <class Value>
using Table = std::unordered_map<std::string, Value>;

template <class Map, class Reader>
const typename Map::mapped_type& remembered(Map& table, const std::string& key, Reader read) {
  const auto found = table.find(key);
  return found != table.end() ? found->second : table.emplace(key, read()).first->second;
}

EntryKind entry_kind(NodeKind kind) {
  switch (kind) {
    case NodeKind::missing: return EntryKind::missing;
    case NodeKind::denied: return EntryKind::denied;
    case NodeKind::file: return EntryKind::file;
    case NodeKind::folder: return EntryKind::folder;
    case NodeKind::device: return EntryKind::device;
    default: return EntryKind::other;
  }
}

std::string read_whole(const File& file) {
  if (file.size() > limits::text_file_bytes) return {};
  // Files in /proc state no size.
  const size_t block_size = std::max<size_t>(file.size() + 1, 8192);
  std::string whole = file.read(0, block_size);
  for (size_t full = block_size; whole.size() == full && full < limits::text_file_bytes;
       full += block_size) {
    whole += file.read(full, block_size);
  }
  return whole;
}

}  // namespace

struct Machine::Memory {
  Table<Node> nodes;
  Table<Strings> folders;
  Table<std::string> contents;
  Table<Elf> elves;
  Table<std::unique_ptr<Symbols>> symbols;
  Table<std::vector<GpuCode>> gpu_code;
  Table<std::string> constants;
  Table<std::uint32_t> exported_numbers;
  std::optional<std::vector<CacheEntry>> loader_cache;
};

Machine::Machine(std::string root, Environment variables)
    : environment(std::move(variables)),
      identity(current_identity()),
      cpu(first_where(cpus, [](const Cpu& each) { return each.elf_machine == host_cpu(); })),
      root_(std::move(root)),
      memory_(std::make_shared<Memory>()),
      entries_(std::make_shared<std::map<std::string, Entry>>()) {
  static constexpr Cpu unknown_cpu{0, "this CPU"};
  if (cpu == nullptr) cpu = &unknown_cpu;
}

Machine Machine::live() {
  Machine machine("", current_environment());
  machine.working_folder = impl::working_folder();
  return machine;
}

void Machine::assume_link(const std::string& link, const std::string& target) {
  std::string folder = "/";
  for (const std::string& name : words(parent_of(absolute(link)), "/")) {
    folder = path_in(folder, name);
    if (exists(folder)) {
      folder = real_path(folder);
    } else {
      assumed_[folder] = {.kind = NodeKind::folder, .owner = identity.user};
    }
  }
  assumed_[path_in(folder, file_name(link))] = {.kind = NodeKind::link, .link_target = target};
  entries_ = std::make_shared<std::map<std::string, Entry>>();
}

void Machine::avoid(const std::string& folder) {
  avoided_.push_back(absolute(folder));
  entries_ = std::make_shared<std::map<std::string, Entry>>();
}

std::string Machine::variable(std::string_view name) const {
  const auto found = environment.find(name);
  return found != environment.end() ? found->second : "";
}

std::string Machine::loader_path() const {
  return startup_loader_path_ ? *startup_loader_path_ : variable("LD_LIBRARY_PATH");
}

std::string Machine::absolute(std::string_view path) const {
  return path.starts_with('/') ? std::string(path) : path_in(working_folder, path);
}

const Node& Machine::node(const std::string& real_path) const {
  if (const auto assumed = assumed_.find(real_path); assumed != assumed_.end()) {
    return assumed->second;
  }
  return remembered(memory_->nodes, real_path, [&] { return read_node(root_ + real_path); });
}

Entry Machine::follow(const std::string& folder, std::string_view path, int& links_left) const {
  Entry at{EntryKind::folder, path.starts_with('/') ? "/" : folder};
  const Strings names = words(path, "/");
  for (const std::string& name : names) {
    if (at.kind != EntryKind::folder) {
      return {at.exists() || at.kind == EntryKind::broken_link ? EntryKind::missing : at.kind,
              at.real_path};
    }
    if (name == ".") continue;
    const std::string next = name == ".." ? parent_of(at.real_path) : path_in(at.real_path, name);
    const Node& found = node(next);
    if (found.kind != NodeKind::link) {
      at = {entry_kind(found.kind), found.kind == NodeKind::denied ? at.real_path : next, found};
    } else if (--links_left < 0) {
      return {EntryKind::link_loop};
    } else {
      at = follow(at.real_path, found.link_target, links_left);
      if (at.kind == EntryKind::missing) at.kind = EntryKind::broken_link;
    }
  }
  if (at.kind == EntryKind::folder) at.node = node(at.real_path);
  return at;
}

const Entry& Machine::entry(const std::string& path) const {
  return remembered(*entries_, path, [&]() -> Entry {
    if (path.empty()) return {};
    const std::string whole = absolute(path);
    if (any_where(avoided_, [&](const std::string& folder) { return is_inside(whole, folder); })) {
      return {EntryKind::unresponsive};
    }
    int links_left = limits::links_followed;
    return follow("/", whole, links_left);
  });
}

std::string Machine::real_path(const std::string& path) const {
  return exists(path) ? entry(path).real_path : path;
}

std::string Machine::link_target(const std::string& path) const {
  if (!is_folder(parent_of(path))) return {};
  return node(path_in(real_path(parent_of(path)), file_name(path))).link_target;
}

bool Machine::allows(const std::string& path, Access access) const {
  return exists(path) && can_access(root_ + real_path(path), access);
}

const Strings& Machine::names_in(const std::string& folder) const {
  const std::string real = is_folder(folder) ? root_ + real_path(folder) : "";
  return remembered(memory_->folders, real, [&] { return read_folder(real); });
}

/// "" for what is not a regular file: opening a device can have effects of its own.
std::string Machine::file_to_open(const std::string& path) const {
  return is_file(path) ? root_ + real_path(path) : "";
}

const std::string& Machine::contents(const std::string& path) const {
  const std::string file = file_to_open(path);
  return remembered(memory_->contents, file, [&] { return read_whole(File(file)); });
}

const Elf& Machine::elf(const std::string& path) const {
  const std::string file = file_to_open(path);
  return remembered(memory_->elves, file, [&] { return read_elf(File(file)); });
}

const Symbols& Machine::symbols(const std::string& path) const {
  const std::string file = file_to_open(path);
  return *remembered(memory_->symbols, file,
                     [&] { return std::make_unique<Symbols>(File(file), elf(path)); });
}

const std::vector<GpuCode>& Machine::gpu_code(const std::string& path) const {
  const std::string file = file_to_open(path);
  return remembered(memory_->gpu_code, file, [&] { return read_gpu_code(File(file)); });
}

const std::string& Machine::constant(const std::string& path, std::string_view prefix) const {
  const std::string file = file_to_open(path);
  return remembered(memory_->constants, text("{}\n{}", prefix, file),
                    [&] { return find_constant(File(file), prefix); });
}

std::uint32_t Machine::exported_number(const std::string& path, std::string_view symbol) const {
  const std::string file = file_to_open(path);
  return remembered(memory_->exported_numbers, text("{}\n{}", symbol, file), [&] {
    const auto address = symbols(path).address_of(symbol);
    const auto offset = address ? elf(path).offset_of(*address) : std::nullopt;
    return offset ? u32(File(file).read(*offset, 4), 0) : 0;
  });
}

const std::vector<CacheEntry>& Machine::loader_cache() const {
  if (!memory_->loader_cache) {
    memory_->loader_cache = read_loader_cache(contents("/etc/ld.so.cache"));
  }
  return *memory_->loader_cache;
}

}  // namespace cuload::impl
