#include "binary/fatbin.hpp"

#include <algorithm>
#include <tuple>

#include "binary/bytes.hpp"
#include "binary/elf.hpp"
#include "support/limits.hpp"
#include "support/lists.hpp"

namespace cuload::impl {
namespace {

// NVIDIA does not document this layout. docs/architecture.md lists the fields that are read.
constexpr std::uint32_t container_magic = 0xBA55ED50;
constexpr size_t container_header_size = 16;
constexpr size_t least_entry_header_size = 48;
constexpr unsigned ptx_kind = 1;
constexpr unsigned cubin_kind = 2;
constexpr std::uint64_t exact_flag = 0x100000;
constexpr std::uint64_t family_flag = 0x200000;

auto key(const GpuCode& code) { return std::tuple(code.is_ptx, code.arch, code.suffix); }

void count_entry(std::string_view header, std::vector<GpuCode>& codes) {
  const unsigned kind = u16(header, 0);
  if (kind != ptx_kind && kind != cubin_kind) return;
  GpuCode entry{.is_ptx = kind == ptx_kind, .arch = u16(header, 28)};
  if ((u64(header, 40) & exact_flag) != 0) entry.suffix = ArchSuffix::exact;
  if ((u64(header, 40) & family_flag) != 0) entry.suffix = ArchSuffix::family;
  GpuCode* code = first_where(codes, [&](const GpuCode& seen) { return key(seen) == key(entry); });
  if (code == nullptr) code = &codes.emplace_back(entry);
  ++code->entries;
  if (code->is_ptx) {
    code->ptx_isa = std::max(code->ptx_isa, Version{u16(header, 26), u16(header, 24)});
  }
}

}  // namespace

std::vector<GpuCode> read_gpu_code(const File& file) {
  const auto section = find_section(file, ".nv_fatbin");
  if (!section) return {};
  std::vector<GpuCode> codes;
  const std::uint64_t end = section->offset + section->size;
  std::uint64_t container_end = 0;
  size_t steps = 0;
  for (std::uint64_t at = section->offset; at + container_header_size <= end;) {
    if (++steps > limits::gpu_code_entries || codes.size() > limits::gpu_architectures) return {};
    const std::string header = file.read(at, least_entry_header_size);
    if (at < container_end) {
      const std::uint64_t payload = at + u32(header, 4);
      if (u32(header, 4) < least_entry_header_size ||
          !fits(payload, u64(header, 8), container_end)) {
        return {};
      }
      count_entry(header, codes);
      at = payload + u64(header, 8);
    } else if (u32(header, 0) == container_magic) {
      at += container_header_size;
      if (!fits(at, u64(header, 8), end)) return {};
      container_end = at + u64(header, 8);
    } else if (u32(header, 0) == 0) {
      at += 4;  // Padding between containers.
    } else {
      return {};
    }
  }
  std::sort(codes.begin(), codes.end(),
            [](const GpuCode& a, const GpuCode& b) { return key(a) < key(b); });
  return codes;
}

}  // namespace cuload::impl
