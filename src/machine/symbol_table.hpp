// A file's dynamic symbols: all of them from the file, or from a snapshot those that matter.
#pragma once

#include <memory>
#include <set>

#include "binary/symbols.hpp"

namespace cuload::impl {

/// A symbol with its version, which may be empty.
struct NamedSymbol {
  std::string name;
  std::string version;
  std::string library{};  ///< That the version is asked of, for an import.
  bool is_data = false;

  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the comparison with 0 that this generates.
  friend auto operator<=>(const NamedSymbol&, const NamedSymbol&) = default;
};

/// The imports that some copy on the machine fails to supply, and this file's part in supplying
/// those of others.
struct SymbolExtract {
  bool readable = false;
  std::vector<NamedSymbol> imports{};
  std::vector<NamedSymbol> defined{};
};

/// Returns whether a program that imports this function makes cuDNN open its parts for training.
inline bool is_for_training(std::string_view name) {
  return name.starts_with("cudnn") && (has_text(name, "Back") || has_text(name, "Train"));
}

/// Returns true for cudnnCreate and "cudnn", but not for cudnn_graph_version.
inline bool is_function_of(std::string_view name, std::string_view prefix) {
  return !prefix.empty() && name.size() > prefix.size() && name.starts_with(prefix) &&
         name[prefix.size()] >= 'A' && name[prefix.size()] <= 'Z';
}

class SymbolTable {
 public:
  // `elf` must outlive this.
  SymbolTable(Symbols::Source source, const BinaryInfo& elf);
  SymbolTable(SymbolExtract extract, const BinaryInfo& elf);
  SymbolTable(const SymbolTable&) = delete;
  SymbolTable& operator=(const SymbolTable&) = delete;

  /// Returns false where nothing can be told from the table.
  [[nodiscard]] bool readable() const { return whole_ ? whole_->readable() : extract_.readable; }
  [[nodiscard]] bool is_of_sound_file() const { return elf_->sound(); }
  [[nodiscard]] const std::vector<Import>& imports() const {
    return whole_ ? whole_->imports() : imports_;
  }

  /// An empty `version` asks for none.
  [[nodiscard]] bool defines(std::string_view name, std::string_view version = {}) const;

  /// Returns true also where the table cannot be read: no alarm is raised on a guess.
  [[nodiscard]] bool may_define(const Import& import) const {
    const std::string_view version =
        import.version != nullptr ? std::string_view(import.version->name) : "";
    return !readable() || (whole_ ? whole_->defines(import.name, import.hash, version)
                                  : defines(import.name, version));
  }
  [[nodiscard]] Strings defined_with_prefix(std::string_view prefix) const;

  /// Returns the imports that `provider` lacks, of those that ask for a version of `soname`, and of
  /// those without a version that are a function of `prefix`.
  [[nodiscard]] Strings unmet_by(const SymbolTable& provider, const std::string& soname,
                                 std::string_view prefix) const;

  /// Remembers an import that a search has found unmet, so that a snapshot keeps it.
  void note_unmet(std::string_view name) const { found_unmet_.emplace(name); }
  [[nodiscard]] bool was_unmet(std::string_view name) const { return found_unmet_.contains(name); }

  /// A snapshot keeps no addresses.
  [[nodiscard]] std::optional<std::uint64_t> address_of(std::string_view name) const {
    return whole_ ? whole_->address_of(name) : std::nullopt;
  }

  [[nodiscard]] const SymbolExtract& extract() const { return extract_; }

 private:
  const BinaryInfo* elf_;
  std::unique_ptr<Symbols> whole_;
  SymbolExtract extract_;
  std::vector<Import> imports_;
  mutable std::set<std::string, std::less<>> found_unmet_;
};

}  // namespace cuload::impl
