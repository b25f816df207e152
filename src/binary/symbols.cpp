#include "binary/symbols.hpp"

#include "binary/bytes.hpp"
#include "binary/pe.hpp"
#include "support/limits.hpp"
#include "support/lists.hpp"

namespace cuload::impl {
namespace {

constexpr size_t symbol_size = 24;
constexpr size_t most_symbols = limits::symbol_table_bytes / symbol_size;
constexpr unsigned global_binding = 1;
constexpr unsigned object_type = 1;
constexpr std::uint16_t version_index_bits = 0x7fff;

std::uint32_t gnu_hash(std::string_view name) {
  std::uint32_t hash = 5381;
  for (const char letter : name) hash = hash * 33 + static_cast<unsigned char>(letter);
  return hash;
}

std::uint32_t old_hash(std::string_view name) {
  std::uint32_t hash = 0;
  for (const char letter : name) {
    hash = (hash << 4) + static_cast<unsigned char>(letter);
    hash = (hash ^ ((hash & 0xf0000000) >> 24)) & 0x0fffffff;
  }
  return hash;
}

const SymbolVersion* version_with(const std::vector<SymbolVersion>& versions, unsigned index) {
  return first_where(versions,
                     [&](const SymbolVersion& version) { return version.index == index; });
}

}  // namespace

Symbols::Symbols(const File& file, const Elf& elf) : elf_(&elf) {
  if (elf.is_pe) {
    if (elf.sound()) pe_ = read_pe_symbols(file);
    return;
  }
  const Elf::Tables& tables = elf.tables;
  if (!elf.sound() || tables.symbols == 0 || tables.strings_size > limits::symbol_table_bytes) {
    return;
  }
  if (tables.gnu_hash != 0) read_gnu_hash(file);
  if (tables.hash != 0) {
    count_ = u32(file.read(tables.hash, 8), 4);
    const std::uint64_t words = std::uint64_t{2} + u32(file.read(tables.hash, 4), 0) + count_;
    if (chains_.empty() && words <= 2 * most_symbols) old_hash_ = file.read(tables.hash, words * 4);
  } else if (chains_.empty()) {
    // A file that exports nothing has an empty hash table, which does not count its imports.
    const auto section = find_section(file, ".dynsym");
    count_ = section ? section->size / symbol_size : 0;
  }
  if (count_ > most_symbols || !fits(tables.symbols, count_ * symbol_size, elf.size)) count_ = 0;
  if (count_ == 0) return;
  symbols_ = file.read(tables.symbols, count_ * symbol_size);
  strings_ = file.read(tables.strings, tables.strings_size);
  if (tables.symbol_versions != 0) versions_ = file.read(tables.symbol_versions, count_ * 2);
}

void Symbols::read_gnu_hash(const File& file) {
  const std::string header = file.read(elf_->tables.gnu_hash, 16);
  const size_t bucket_count = u32(header, 0);
  first_hashed_ = u32(header, 4);
  const std::uint64_t buckets_at = elf_->tables.gnu_hash + 16 + std::uint64_t{u32(header, 8)} * 8;
  if (bucket_count > most_symbols) return;
  buckets_ = file.read(buckets_at, bucket_count * 4);
  size_t last = 0;
  for (size_t at = 0; at < buckets_.size(); at += 4) {
    last = std::max<size_t>(last, u32(buckets_, at));
  }
  if (last == 0 || last < first_hashed_ || last > most_symbols) return;

  // The table does not state its length: it ends with the chain of the last bucket.
  chains_ = file.read(buckets_at + bucket_count * 4,
                      (last - first_hashed_ + limits::elf_table_entries) * 4);
  size_t end = (last - first_hashed_) * 4;
  while (end < chains_.size() && (u32(chains_, end) & 1) == 0) end += 4;
  count_ = first_hashed_ + end / 4 + 1;
}

std::string_view Symbols::name_of(size_t index) const {
  return string_at(strings_, u32(symbols_, index * symbol_size));
}

bool Symbols::is_defined(size_t index) const { return u16(symbols_, index * symbol_size + 6) != 0; }

bool Symbols::has_version(size_t index, std::string_view version) const {
  const unsigned own = u16(versions_, index * 2) & version_index_bits;
  // As in glibc, a definition without a version satisfies any.
  if (version.empty() || own < 2) return true;
  const SymbolVersion* defined = version_with(elf_->defined_versions, own);
  // A program's copy of a library's variable carries the version that it needs.
  if (defined == nullptr) defined = version_with(elf_->needed_versions, own);
  return defined != nullptr && defined->name == version;
}

const std::vector<Import>& Symbols::imports() const {
  if (imports_) return *imports_;
  std::vector<Import>& imports = imports_.emplace();
  if (pe_) {
    for (const PeSymbols::Imported& each : pe_->imports) {
      const auto is_its_dll = [&](const SymbolVersion& dll) { return dll.file == each.dll; };
      imports.push_back({each.name, first_where(elf_->needed_versions, is_its_dll), false});
    }
  }
  for (size_t index = 1; index < count_; ++index) {
    const unsigned info = number_at<std::uint8_t>(symbols_, index * symbol_size + 4);
    if (is_defined(index) || info >> 4 != global_binding) continue;
    const unsigned version = u16(versions_, index * 2) & version_index_bits;
    imports.push_back(
        {name_of(index), version_with(elf_->needed_versions, version), (info & 15) == object_type});
  }
  return imports;
}

std::optional<std::uint64_t> Symbols::address_of(std::string_view name,
                                                 std::string_view version) const {
  if (pe_) return pe_->address_of(name);
  if (const std::uint64_t buckets = u32(old_hash_, 0); buckets != 0) {
    size_t index = u32(old_hash_, (2 + old_hash(name) % buckets) * 4);
    for (size_t steps = 0; index != 0 && index < count_ && steps < count_; ++steps) {
      if (is_defined(index) && name_of(index) == name && has_version(index, version)) {
        return u64(symbols_, index * symbol_size + 8);
      }
      index = u32(old_hash_, (2 + buckets + index) * 4);
    }
    return std::nullopt;
  }
  const bool hashed = !chains_.empty() && buckets_.size() >= 4;
  size_t index = hashed ? u32(buckets_, gnu_hash(name) % (buckets_.size() / 4) * 4) : 1;
  for (; index != 0 && index < count_; ++index) {
    if (is_defined(index) && name_of(index) == name && has_version(index, version)) {
      return u64(symbols_, index * symbol_size + 8);
    }
    if (hashed && (u32(chains_, (index - first_hashed_) * 4) & 1) != 0) break;
  }
  return std::nullopt;
}

Strings Symbols::defined_with_prefix(std::string_view prefix) const {
  Strings names;
  if (pe_) {
    for (const auto& [name, position] : pe_->positions) {
      if (name.starts_with(prefix)) names.push_back(name);
    }
  }
  for (size_t index = 1; index < count_; ++index) {
    if (is_defined(index) && name_of(index).starts_with(prefix)) names.emplace_back(name_of(index));
  }
  return names;
}

}  // namespace cuload::impl
