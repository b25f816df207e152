#pragma once

#include <cstdint>
#include <forward_list>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "binary/elf.hpp"

namespace cuload::impl {

std::uint32_t gnu_hash(std::string_view name);

/// A symbol that a file takes from another. The views point into its Symbols and BinaryInfo.
struct Import {
  std::string_view name;
  const SymbolVersion* version;  ///< Null where it asks for no version.
  bool is_data;                  ///< Data is bound at load time even where functions are lazy.
  std::uint32_t hash = gnu_hash(name);  ///< One import may be sought in every library.
};

struct PeSymbols;

/// The dynamic symbol table of an ELF file, or the imports and exports of a PE file, where an
/// ordinal is named "#12". TensorFlow's names take 150 MB, so only those that are asked for are
/// read.
class Symbols {
 public:
  struct Source {
    std::function<std::shared_ptr<const File>()> open;
    /// Hears of bytes that are to stay in memory, and may refuse by throwing.
    std::function<void(size_t)> count_kept = [](size_t /*bytes*/) {};
  };

  /// `elf` must outlive this.
  Symbols(Source source, const BinaryInfo& elf);
  Symbols(const Symbols&) = delete;
  Symbols& operator=(const Symbols&) = delete;

  /// Returns false where the table is missing, damaged or past the limit; nothing can then be told
  /// from it.
  [[nodiscard]] bool readable() const { return count_ > 0 || pe_; }

  /// Returns the imports that must be looked up. Weak ones are left out, and so are those of a
  /// released version of glibc's, which the version answers for.
  [[nodiscard]] const std::vector<Import>& imports() const;

  /// An empty `version` asks for none.
  [[nodiscard]] bool defines(std::string_view name, std::string_view version = {}) const {
    return defines(name, gnu_hash(name), version);
  }
  [[nodiscard]] bool defines(std::string_view name, std::uint32_t hash,
                             std::string_view version) const;

  /// Returns the address of a symbol that the file defines.
  [[nodiscard]] std::optional<std::uint64_t> address_of(std::string_view name) const;

  /// Returns the names of defined symbols that start with `prefix`.
  [[nodiscard]] Strings defined_with_prefix(std::string_view prefix) const;

 private:
  struct Definition {
    std::string name;  ///< Empty for an import.
    std::uint64_t address;
  };

  size_t read_gnu_hash(const File& file);
  size_t read_old_hash(const File& file);
  [[nodiscard]] std::string read_name(const File& file, std::uint64_t start) const;
  [[nodiscard]] const Definition& definition(size_t index) const;
  [[nodiscard]] const SymbolVersion* version_of(size_t index) const;
  [[nodiscard]] std::vector<Import> read_elf_imports() const;

  /// Offers `accept` each symbol that the hash table gives for the name, until it takes one.
  template <class Accept>
  bool any_candidate(std::string_view name, std::uint32_t hash, Accept accept) const;

  Source source_;
  const BinaryInfo* elf_;
  std::shared_ptr<const PeSymbols> pe_;  ///< Where it is set, the tables below are empty.
  size_t count_ = 0;
  std::string buckets_;
  std::string chains_;
  bool is_gnu_ = false;  ///< Many of NVIDIA's files have only the System V table.
  size_t first_hashed_ = 0;
  std::string version_numbers_;
  std::vector<const SymbolVersion*> versions_;  ///< By their numbers.
  mutable std::unordered_map<size_t, Definition> definitions_;
  mutable std::forward_list<std::string> import_names_;
  mutable std::optional<std::vector<Import>> imports_;
};

}  // namespace cuload::impl
