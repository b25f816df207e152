#include "machine/files.hpp"

#include <utility>

#include "catalog/libraries.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

constexpr std::string_view access_names[] = {"read", "read and write", "write"};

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

bool is_same_but_for_case(std::string_view one, std::string_view other) {
  const auto folded = [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter | 0x20 : letter;
  };
  return std::equal(one.begin(), one.end(), other.begin(), other.end(),
                    [&](char a, char b) { return folded(a) == folded(b); });
}

bool has_too_many_lines(std::string_view whole) {
  return whole.size() >= limits::text_pieces &&
         std::cmp_greater_equal(std::count(whole.begin(), whole.end(), '\n'), limits::text_pieces);
}

std::string read_whole(const File& file) {
  // Files in /proc state no size.
  const size_t block_size = std::max<size_t>(file.size() + 1, 4096);
  std::string whole = file.read(0, block_size);
  for (size_t full = block_size; whole.size() == full && full < limits::text_file_bytes;
       full += block_size) {
    whole += file.read(full, block_size);
  }
  return whole;
}

}  // namespace

Files::Files(const Platform& platform, std::shared_ptr<FileSource> source)
    : Files(platform, std::make_shared<FileCache>()) {
  cache_->source = std::move(source);
  // Saves growing them five times in an ordinary search.
  cache_->nodes.reserve(256);
  derived_->entries.reserve(512);
}

Files::Files(const Platform& platform, std::shared_ptr<FileCache> recorded)
    : platform_(&platform), cache_(std::move(recorded)) {}

/// Makes the folders above it too. Returns its real path.
std::string Files::assume_node(const std::string& path, Node node) {
  // What is about to be assumed need not have been recorded.
  const std::set<std::string> unrecorded = cache_->unrecorded;
  const std::string whole = absolute(path);
  if (std::count(whole.begin(), whole.end(), '/') > limits::path_depth) return {};
  const std::string above = parent_of(whole);
  const std::string folder =
      is_folder(above) || above == whole
          ? real_path(above)
          : assume_node(above, {.kind = NodeKind::folder, .owner = node.owner});
  cache_->unrecorded = unrecorded;
  std::string real = path_in(folder, file_name(whole));
  assumed_ = std::make_shared<FileCache>(assumed_ ? *assumed_ : FileCache{});
  derived_ = std::make_shared<Derived>();
  assumed_->nodes[real] = std::move(node);
  return real;
}

void Files::assume_link(const std::string& link, const std::string& target, unsigned owner) {
  assume_node(link, {.kind = NodeKind::link, .owner = owner, .link_target = target});
}

void Files::assume_file(const std::string& path, std::string contents) {
  const std::string real = assume_node(path, {.kind = NodeKind::file, .mode = 0644});
  assumed_->contents[real] = std::move(contents);
}

void Files::assume_library(const std::string& path, const BinaryInfo& library) {
  const std::string real = assume_node(path, {.kind = NodeKind::file, .mode = 0644});
  assumed_->headers[real] = library;
  assumed_->cached[library.soname] = {path};
  if (file_name(path) != library.soname) {
    assume_link(path_in(parent_of(path), library.soname), file_name(path));
  }
}

void Files::assume_folder(const std::string& path, Strings names) {
  const std::string real = assume_node(path, {.kind = NodeKind::folder});
  assumed_->folders[real] = std::move(names);
}

void Files::hide(const Strings& real_paths) {
  if (real_paths.empty()) return;
  assumed_ = std::make_shared<FileCache>(assumed_ ? *assumed_ : FileCache{});
  derived_ = std::make_shared<Derived>();
  for (const std::string& path : real_paths) assumed_->nodes[path] = {};
}

Files Files::apart() const {
  Files copy = *this;
  copy.cache_ = std::make_shared<FileCache>(is_replay() ? *cache_ : FileCache{});
  copy.cache_->source = cache_->source;
  copy.derived_ = std::make_shared<Derived>();
  return copy;
}

void Files::avoid(const std::string& folder) {
  avoided_.push_back(absolute(folder));
  derived_ = std::make_shared<Derived>();
}

std::string Files::absolute(std::string_view path) const {
  if (!platform_->has_drives) {
    return path.starts_with('/') ? std::string(path) : path_in(working_folder, path);
  }
  std::string slashed = replace_all(std::string(path), "\\", "/");
  if (slashed.size() == 2 && slashed[1] == ':') slashed += '/';
  if (has_drive(slashed)) slashed.replace(0, 1, upper(slashed.substr(0, 1)));
  return is_absolute(slashed) ? slashed : path_in(working_folder, slashed);
}

const Node& Files::node(const std::string& real_path) const {
  return recall(&FileCache::nodes, real_path, [&] {
    if (!is_replay()) return cache_->source->node(real_path);
    // A snapshot has every file of NVIDIA's in each folder that it has.
    const auto above = cache_->nodes.find(parent_of(real_path));
    if (above != cache_->nodes.end() && above->second.kind == NodeKind::folder &&
        !cache_->pruned.contains(above->first) && !identify(file_name(real_path))) {
      cache_->unrecorded.insert(real_path);
    }
    return Node{};
  });
}

/// Windows ignores the case of letters, and one file must have one real path.
std::string_view Files::name_as_stored(const std::string& folder, std::string_view name) const {
  if (!platform_->ignores_case) return name;
  const std::string* stored = first_where(
      names_in(folder), [&](const std::string& each) { return is_same_but_for_case(each, name); });
  return stored != nullptr ? std::string_view(*stored) : name;
}

bool Files::is_root(const std::string& path) const {
  constexpr size_t longest_root = std::string_view("C:/").size();
  return (path.size() <= longest_root && path == parent_of(path)) ||
         (platform_->has_drives && path.starts_with("//") && words(path, "/").size() == 2);
}

const std::string* Files::avoided_folder(const std::string& path) const {
  return first_where(avoided_, [&](const std::string& folder) { return is_inside(path, folder); });
}

/// Where one more name leads from an entry.
Entry Files::step(const Entry& from, std::string_view name, int& links_left) const {
  if (from.kind != EntryKind::folder) {
    return {from.exists() || from.kind == EntryKind::broken_link ? EntryKind::missing : from.kind,
            from.real_path};
  }
  if (name.empty() || name == ".") return from;
  if (name == "..") cache_->climbed_from.insert(from.real_path);
  std::string next = name == ".." ? parent_of(from.real_path)
                                  : path_in(from.real_path, name_as_stored(from.real_path, name));
  if (const std::string* dead = avoided_folder(next)) return {EntryKind::unresponsive, *dead};
  const Node& found = node(next);
  if (found.kind == NodeKind::denied) return {EntryKind::denied, from.real_path, found};
  if (found.kind != NodeKind::link) return {entry_kind(found.kind), std::move(next), found};
  if (--links_left < 0) return {EntryKind::link_loop};
  Strings names = words(found.link_target, "/");
  Entry at = from;
  if (found.link_target.starts_with('/') ||
      (platform_->has_drives && has_drive(found.link_target))) {
    std::string root = found.link_target;
    while (!is_root(root)) root = parent_of(root);
    names.erase(names.begin(), names.begin() + std::ssize(words(root, "/")));
    at = entry(root);
  }
  for (const std::string& each : names) at = step(at, each, links_left);
  if (at.kind == EntryKind::missing) at.kind = EntryKind::broken_link;
  return at;
}

const Entry& Files::entry(const std::string& path) const {
  // As a key, a path past the limit would only take memory.
  if (path.size() > limits::path_bytes) return entry("");
  if (derived_->latest != nullptr && derived_->latest->first == path) {
    return derived_->latest->second;
  }
  if (const auto found = derived_->entries.find(path); found != derived_->entries.end()) {
    derived_->latest = &*found;
    return found->second;
  }
  const auto follow = [&]() -> Entry {
    if (path.empty()) return {};
    const bool is_whole = !platform_->has_drives && path.starts_with('/');
    const std::string completed = is_whole ? "" : absolute(path);
    const std::string& whole = is_whole ? path : completed;
    // Each name takes a frame of the host's stack.
    if (std::count(whole.begin(), whole.end(), '/') > limits::path_depth) return {};
    if (const std::string* dead = avoided_folder(whole)) return {EntryKind::unresponsive, *dead};
    // Windows has none of Linux's files, although under Wine the current drive may.
    if (platform_->has_drives && !has_drive(whole) && !whole.starts_with("//")) return {};
    if (is_root(whole)) {
      return {platform_->has_drives ? entry_kind(node(whole).kind) : EntryKind::folder, whole,
              node(whole)};
    }
    int links_left = limits::links_followed;
    // A slash at the end asks for no more than the name before it.
    if (whole.ends_with('/')) return entry(parent_of(whole));
    return step(entry(parent_of(whole)), last_name(whole), links_left);
  };
  return derived_->entries.emplace(path, follow()).first->second;
}

std::string Files::real_path(const std::string& path) const {
  const Entry& found = entry(path);
  return found.exists() ? found.real_path : path;
}

std::string Files::link_target(const std::string& path) const {
  if (!is_folder(parent_of(path))) return {};
  const std::string folder = real_path(parent_of(path));
  return node(path_in(folder, name_as_stored(folder, file_name(path)))).link_target;
}

bool Files::allows(const std::string& path, Access access) const {
  if (!exists(path)) return false;
  const std::string real = real_path(path);
  if (assumed_ && assumed_->nodes.contains(real)) return true;
  return recall(&FileCache::access, key_of(real, access_names[static_cast<size_t>(access)]),
                [&] { return is_replay() || cache_->source->allows(real, access); });
}

const Strings& Files::listing(const std::string& real_path) const {
  return recall(&FileCache::folders, real_path, [&] {
    Strings names = real_path.empty() || is_replay()
                        ? Strings{}
                        : cache_->source->list(real_path, limits::folder_names);
    if (names.size() >= limits::folder_names) cache_->oversized.insert(real_path);
    std::sort(names.begin(), names.end());
    return names;
  });
}

const Strings& Files::names_in(const std::string& folder) const {
  const Entry& found = entry(folder);
  return listing(found.kind == EntryKind::folder ? found.real_path : "");
}

bool Files::may_hold(const std::string& folder, std::string_view name) const {
  constexpr std::uint64_t small_folder_bytes = 4096;
  const Entry& found = entry(folder);
  if (found.kind != EntryKind::folder) return false;
  // A listing costs as much as dozens of questions, so a short search does without.
  constexpr size_t questions_before_listing = 400;
  if (assumed_ || !may_cut_corners() || platform_->ignores_case || has_text(name, "/") ||
      found.node.size > small_folder_bytes ||
      (++cache_->names_asked <= questions_before_listing &&
       !cache_->folders.contains(found.real_path))) {
    return true;
  }
  const Strings& names = listing(found.real_path);
  if (names.size() >= limits::folder_names) return true;
  // A folder may be closed to listing, and a file system may ignore case.
  return names.empty() ? !allows(folder, Access::read)
                       : any_where(names, [&](const std::string& each) {
                           return is_same_but_for_case(each, name);
                         });
}

/// Returns an empty string unless it is a regular file, since opening a device can have effects of
/// its own.
const std::string& Files::file_to_open(const std::string& path) const {
  const Entry& found = entry(path);
  return (found.kind == EntryKind::file ? found : entry("")).real_path;
}

/// Returns an empty string if the source has no such file to read.
std::string Files::readable_path(const std::string& real_path) const {
  const bool is_there = !real_path.empty() && !(assumed_ && assumed_->nodes.contains(real_path));
  if (is_there && is_replay()) cache_->unrecorded.insert(real_path);
  return is_there && !is_replay() ? real_path : "";
}

/// The result is good until the next file is opened.
const File& Files::open(const std::string& real_path) const {
  return *cache_->open(readable_path(real_path));
}

const std::string& Files::contents(const std::string& path) const {
  const std::string& file = file_to_open(path);
  return recall(&FileCache::contents, file, [&] {
    const File& opened = open(file);
    if (opened.size() <= limits::text_file_bytes) {
      std::string whole = read_whole(opened);
      cache_->count_kept(file, whole.size());
      if (!has_too_many_lines(whole)) return whole;
    }
    cache_->oversized.insert(file);
    return std::string();
  });
}

}  // namespace cuload::impl
