#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "binary/elf.hpp"

namespace cuload::impl {

/// A symbol that a file takes from another. The views point into its Symbols and Elf.
struct Import {
  std::string_view name;
  const SymbolVersion* version;  ///< Null where it asks for no version.
  bool is_data;                  ///< Data is bound at load time even where functions are lazy.
};

struct PeSymbols;

/// The dynamic symbol table of an ELF file, or the imports and exports of a PE file, where an
/// ordinal is named "#12".
class Symbols {
 public:
  /// `elf` must outlive this.
  Symbols(const File& file, const Elf& elf);
  Symbols(const Symbols&) = delete;
  Symbols& operator=(const Symbols&) = delete;

  /// False where the table is missing, damaged or past the limit; nothing can then be told from it.
  [[nodiscard]] bool readable() const { return count_ > 0 || pe_; }

  [[nodiscard]] bool is_of_sound_file() const { return elf_->sound(); }

  /// Those that must be found: weak ones are left out.
  [[nodiscard]] const std::vector<Import>& imports() const;

  /// The address of a symbol that the file defines. An empty `version` asks for none.
  [[nodiscard]] std::optional<std::uint64_t> address_of(std::string_view name,
                                                        std::string_view version = {}) const;

  /// The names of defined symbols that start with `prefix`.
  [[nodiscard]] Strings defined_with_prefix(std::string_view prefix) const;

 private:
  void read_gnu_hash(const File& file);
  [[nodiscard]] std::string_view name_of(size_t index) const;
  [[nodiscard]] bool is_defined(size_t index) const;
  [[nodiscard]] bool has_version(size_t index, std::string_view version) const;

  const Elf* elf_;
  std::shared_ptr<const PeSymbols> pe_;  ///< Where it is set, the tables below are empty.
  size_t count_ = 0;
  std::string symbols_;
  std::string strings_;
  std::string versions_;
  std::string buckets_;  ///< Of the GNU hash table, where there is one.
  std::string chains_;
  std::string old_hash_;  ///< The System V table, which is the only one in many of NVIDIA's files.
  size_t first_hashed_ = 0;
  mutable std::optional<std::vector<Import>> imports_;
};

}  // namespace cuload::impl
