#include "binary/elf.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <map>

#include "binary/bytes.hpp"
#include "binary/pe.hpp"
#include "binary/pe_image.hpp"
#include "support/limits.hpp"

namespace cuload::impl {
namespace {

constexpr size_t elf_header_size = 64;
constexpr size_t segment_header_size = 56;
constexpr size_t section_header_size = 64;
constexpr size_t tag_size = 16;

enum SegmentType : std::uint32_t {
  pt_load = 1,
  pt_dynamic = 2,
  pt_interp = 3,
  pt_gnu_stack = 0x6474e551,
  pt_gnu_property = 0x6474e553,
};

enum Tag : std::uint64_t {
  dt_needed = 1,
  dt_hash = 4,
  dt_strtab = 5,
  dt_symtab = 6,
  dt_strsz = 10,
  dt_soname = 14,
  dt_rpath = 15,
  dt_bind_now = 24,
  dt_runpath = 29,
  dt_flags = 30,
  dt_gnu_hash = 0x6ffffef5,
  dt_versym = 0x6ffffff0,
  dt_flags_1 = 0x6ffffffb,
  dt_verdef = 0x6ffffffc,
  dt_verneed = 0x6ffffffe,
};

enum Flag : std::uint64_t {
  df_bind_now = 8,
  df_1_now = 1,
  df_1_nodeflib = 0x800,
  df_1_pie = 0x8000000
};

class ElfReader {
 public:
  explicit ElfReader(const File& file) : file_(file), header_(file.read(0, elf_header_size)) {}

  Elf read() && {
    elf_.size = file_.size();
    elf_.state = read_header();
    if (elf_.sound()) elf_.state = read_segments();
    if (elf_.sound() && dynamic_) elf_.state = read_dynamic();
    return std::move(elf_);
  }

 private:
  ElfState read_header() {
    if (!file_.is_open()) return ElfState::unreadable;
    if (header_.empty()) return ElfState::empty;
    if (!header_.starts_with("\177ELF")) return ElfState::not_elf;
    elf_.expected_size = elf_header_size;
    if (header_.size() < elf_header_size) return ElfState::cut_short;
    const bool big_endian = header_[5] == 2;
    const unsigned cpu = u16(header_, 18);
    elf_.cpu = big_endian ? ((cpu >> 8) | (cpu << 8)) & 0xffff : cpu;
    elf_.bits = header_[4] == 1 ? 32 : 64;
    if (elf_.bits != 64 || big_endian) return ElfState::foreign;
    elf_.is_program = u16(header_, 16) == 2;
    elf_.is_library = u16(header_, 16) == 3;
    const bool loadable =
        (elf_.is_program || elf_.is_library) && u16(header_, 54) == segment_header_size;
    return loadable ? ElfState::sound : ElfState::malformed;
  }

  /// Touching a mapped page past the end of the file raises SIGBUS, so each segment must be whole.
  bool is_whole(std::uint64_t offset, std::uint64_t length) {
    elf_.expected_size = std::max(elf_.expected_size, offset + length);
    return fits(offset, length, elf_.size);
  }

  ElfState read_segments() {
    const size_t table_size = u16(header_, 56) * segment_header_size;
    bool whole = is_whole(u64(header_, 32), table_size);
    const std::string table = file_.read(u64(header_, 32), table_size);
    for (size_t at = 0; at + segment_header_size <= table.size(); at += segment_header_size) {
      const ElfSegment segment{u64(table, at + 8), u64(table, at + 16), u64(table, at + 32)};
      switch (u32(table, at)) {
        case pt_load:
          whole = is_whole(segment.offset, segment.size) && whole;
          elf_.segments.push_back(segment);
          break;
        case pt_dynamic: dynamic_ = segment; break;
        case pt_interp: elf_.interpreter = read_string(segment.offset); break;
        case pt_gnu_stack: elf_.needs_executable_stack = (u32(table, at + 4) & 1) != 0; break;
        case pt_gnu_property: read_properties(segment); break;
        default: break;
      }
    }
    if (!whole) return ElfState::cut_short;
    if (ends_in_zeros()) return ElfState::zero_filled;
    return elf_.segments.empty() || (elf_.is_library && !dynamic_) ? ElfState::malformed
                                                                   : ElfState::sound;
  }

  /// Linkers write the section headers last, and only the first of them is blank.
  [[nodiscard]] bool ends_in_zeros() const {
    const size_t count = u16(header_, 60);
    if (count < 2) return false;
    const std::string headers = file_.read(u64(header_, 40), 2 * section_header_size);
    return headers.size() == 2 * section_header_size && all_zeros(headers);
  }

  void read_properties(const ElfSegment& segment) {
    constexpr std::uint32_t x86_isa_needed = 0xc0008002;
    const std::string note =
        file_.read(segment.offset, std::min<std::uint64_t>(segment.size, 1024));
    for (std::uint64_t at = 16; at + 8 <= note.size();
         at += 8 + (std::uint64_t{u32(note, at + 4)} + 7) / 8 * 8) {
      if (u32(note, at) == x86_isa_needed) {
        elf_.x86_level = 32 - std::countl_zero(u32(note, at + 8));
      }
    }
  }

  ElfState read_dynamic() {
    const std::string table =
        file_.read(dynamic_->offset,
                   std::min<std::uint64_t>(dynamic_->size, limits::elf_table_entries * tag_size));
    if (all_zeros(table)) return ElfState::zero_filled;
    std::map<std::uint64_t, std::uint64_t> tags;
    std::vector<std::uint64_t> needed;
    for (size_t at = 0; u64(table, at) != 0; at += tag_size) {
      tags[u64(table, at)] = u64(table, at + 8);
      if (u64(table, at) == dt_needed) needed.push_back(u64(table, at + 8));
    }
    const auto offset_in = [&](Tag tag) {
      return tags.contains(tag) ? elf_.offset_of(tags[tag]).value_or(0) : 0;
    };
    elf_.tables = {offset_in(dt_symtab), offset_in(dt_strtab), tags[dt_strsz],
                   offset_in(dt_versym), offset_in(dt_hash),   offset_in(dt_gnu_hash)};
    if (elf_.tables.strings == 0 ||
        !fits(elf_.tables.strings, elf_.tables.strings_size, elf_.size)) {
      return ElfState::malformed;
    }

    for (const std::uint64_t name : needed) elf_.needed.push_back(name_at(name));
    if (tags.contains(dt_soname)) elf_.soname = name_at(tags[dt_soname]);
    if (tags.contains(dt_runpath)) elf_.runpath = name_at(tags[dt_runpath]);
    if (tags.contains(dt_rpath) && !elf_.runpath) elf_.rpath = name_at(tags[dt_rpath]);
    elf_.binds_now = tags.contains(dt_bind_now) || (tags[dt_flags] & df_bind_now) != 0 ||
                     (tags[dt_flags_1] & df_1_now) != 0;
    elf_.skips_default_folders = (tags[dt_flags_1] & df_1_nodeflib) != 0;
    if ((tags[dt_flags_1] & df_1_pie) != 0) elf_.is_library = false;
    // Older linkers do not flag a position-independent program; libc has an interpreter and a
    // soname.
    elf_.is_program = !elf_.is_library || (!elf_.interpreter.empty() && elf_.soname.empty());
    read_defined_versions(offset_in(dt_verdef));
    read_needed_versions(offset_in(dt_verneed));
    // The string table lies last in a file that patchelf has rewritten.
    const bool blank_name =
        std::find(elf_.needed.begin(), elf_.needed.end(), "") != elf_.needed.end();
    return blank_name ? ElfState::zero_filled : ElfState::sound;
  }

  /// Visits a chain of records, each of which holds the distance to the next at `next_at`.
  template <class Visitor>
  void walk_chain(std::uint64_t at, size_t next_at, Visitor visit) {
    while (at != 0 && records_read_++ < limits::elf_table_entries) {
      const std::string_view record = read_cached(at, 20);
      visit(at, record);
      at = u32(record, next_at) == 0 ? 0 : at + u32(record, next_at);
    }
  }

  void read_defined_versions(std::uint64_t first) {
    walk_chain(first, 16, [&](std::uint64_t at, std::string_view record) {
      std::string name = name_at(u32(read_cached(at + u32(record, 12), 4), 0));
      elf_.defined_versions.push_back({std::move(name), "", u16(record, 4), false});
    });
  }

  void read_needed_versions(std::uint64_t first) {
    walk_chain(first, 12, [&](std::uint64_t at, std::string_view library) {
      const std::string file = name_at(u32(library, 4));
      walk_chain(at + u32(library, 8), 12, [&](std::uint64_t, std::string_view version) {
        elf_.needed_versions.push_back(
            {name_at(u32(version, 8)), file, u16(version, 6), (u16(version, 4) & 2) != 0});
      });
    });
  }

  std::string name_at(std::uint64_t index) {
    return index < elf_.tables.strings_size ? read_string(elf_.tables.strings + index) : "";
  }

  std::string read_string(std::uint64_t offset) {
    const std::string_view start = read_cached(offset, 128);
    if (start.find('\0') != std::string::npos) return std::string(string_at(start, 0));
    return std::string(string_at(file_.read(offset, limits::elf_string_bytes), 0));
  }

  /// Names and version records lie close together, so a few blocks serve them all.
  std::string_view read_cached(std::uint64_t offset, size_t length) {
    constexpr size_t block_size = 2048;
    const auto [block, is_new] = blocks_.try_emplace(offset / block_size);
    if (is_new) block->second = file_.read(block->first * block_size, 2 * block_size);
    return std::string_view(block->second)
        .substr(std::min<size_t>(offset % block_size, block->second.size()), length);
  }

  const File& file_;
  std::string header_;
  Elf elf_;
  std::optional<ElfSegment> dynamic_;
  std::map<std::uint64_t, std::string> blocks_;
  size_t records_read_ = 0;
};

}  // namespace

std::optional<std::uint64_t> Elf::offset_of(std::uint64_t address) const {
  for (const ElfSegment& segment : segments) {
    if (address >= segment.address && address - segment.address < segment.size) {
      return segment.offset + (address - segment.address);
    }
  }
  return std::nullopt;
}

Elf read_elf(const File& file) {
  return starts_like_pe(file) ? read_pe(file) : ElfReader(file).read();
}

std::optional<ElfSegment> find_section(const File& file, std::string_view name) {
  if (starts_like_pe(file)) return PeImage(file).section(name);
  const std::string header = file.read(0, elf_header_size);
  const std::string table = file.read(u64(header, 40), u16(header, 60) * section_header_size);
  const size_t names_at = u16(header, 62) * section_header_size;
  const std::string names =
      file.read(u64(table, names_at + 24),
                std::min<std::uint64_t>(u64(table, names_at + 32), limits::elf_string_bytes));
  for (size_t at = 0; at + section_header_size <= table.size(); at += section_header_size) {
    const ElfSegment section{u64(table, at + 24), u64(table, at + 16), u64(table, at + 32)};
    if (string_at(names, u32(table, at)) == name &&
        fits(section.offset, section.size, file.size())) {
      return section;
    }
  }
  return std::nullopt;
}

std::string find_constant(const File& file, std::string_view prefix) {
  constexpr size_t block_size = size_t{32} << 10;
  constexpr size_t overlap = 256;
  const auto constants = find_section(file, starts_like_pe(file) ? ".rdata" : ".rodata");
  if (!constants) return {};
  const std::uint64_t size =
      std::min<std::uint64_t>(constants->size, limits::scanned_section_bytes);
  const std::boyer_moore_horspool_searcher searcher(prefix.begin(), prefix.end());
  for (std::uint64_t at = 0; at < size; at += block_size) {
    const std::string block = file.read(constants->offset + at, block_size + overlap);
    const size_t found =
        static_cast<size_t>(std::search(block.begin(), block.end(), searcher) - block.begin());
    if (found < std::min(block_size, block.size())) return std::string(string_at(block, found));
  }
  return {};
}

}  // namespace cuload::impl
