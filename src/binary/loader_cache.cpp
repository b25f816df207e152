#include "binary/loader_cache.hpp"

#include "binary/bytes.hpp"
#include "support/limits.hpp"

namespace cuload::impl {
namespace {

constexpr std::string_view new_magic = "glibc-ld.so.cache1.1";
constexpr std::string_view old_magic = "ld.so-1.7.0";

struct Layout {
  size_t count_at;
  size_t entries_at;
  size_t entry_size;
};
constexpr Layout new_layout{20, 48, 24};
constexpr Layout old_layout{12, 16, 12};

std::uint64_t end_of_entries(std::string_view bytes, const Layout& layout) {
  return layout.entries_at + std::uint64_t{u32(bytes, layout.count_at)} * layout.entry_size;
}

std::vector<CacheEntry> read_entries(std::string_view bytes, const Layout layout,
                                     std::string_view strings, std::string_view name) {
  std::vector<CacheEntry> entries;
  const std::uint64_t end = end_of_entries(bytes, layout);
  if (end > bytes.size() || name.empty()) return entries;
  for (size_t at = layout.entries_at; at < end; at += layout.entry_size) {
    const std::string_view entry = bytes.substr(at, layout.entry_size);
    if (string_at(strings, u32(entry, 4), name.size() + 1) != name) continue;
    entries.push_back({string_at(strings, u32(entry, 8), limits::path_bytes),
                       (u32(entry, 0) >> 8) & 0xff, u64(entry, 16) != 0});
    if (entries.size() == limits::cache_entries_of_a_name) break;
  }
  return entries;
}

}  // namespace

std::vector<CacheEntry> read_loader_cache(std::string_view bytes, std::string_view name) {
  if (bytes.starts_with(new_magic)) return read_entries(bytes, new_layout, bytes, name);
  const std::uint64_t old_end = end_of_entries(bytes, old_layout);
  if (!bytes.starts_with(old_magic) || old_end > bytes.size()) return {};
  const std::string_view rest =
      bytes.substr(std::min<std::uint64_t>((old_end + 7) / 8 * 8, bytes.size()));
  if (rest.starts_with(new_magic)) return read_entries(rest, new_layout, rest, name);
  return read_entries(bytes, old_layout, bytes.substr(old_end), name);
}

}  // namespace cuload::impl
