#include "machine/symbol_table.hpp"

#include "support/lists.hpp"

namespace cuload::impl {

SymbolTable::SymbolTable(Symbols::Source source, const BinaryInfo& elf)
    : elf_(&elf), whole_(std::make_unique<Symbols>(std::move(source), elf)) {}

SymbolTable::SymbolTable(SymbolExtract extract, const BinaryInfo& elf)
    : elf_(&elf), extract_(std::move(extract)) {
  std::sort(extract_.defined.begin(), extract_.defined.end());
  for (const NamedSymbol& symbol : extract_.imports) {
    const SymbolVersion* version = first_where(elf.needed_versions, [&](const SymbolVersion& each) {
      return each.name == symbol.version && each.file == symbol.library;
    });
    imports_.push_back({symbol.name, version, symbol.is_data});
  }
}

bool SymbolTable::defines(std::string_view name, std::string_view version) const {
  if (whole_) return whole_->defines(name, version);
  return std::binary_search(extract_.defined.begin(), extract_.defined.end(),
                            NamedSymbol{std::string(name), std::string(version)});
}

const Strings& SymbolTable::unmet_by(const SymbolTable& provider, const std::string& soname,
                                     std::string_view prefix) const {
  const auto [unmet, is_new] = unmet_.try_emplace({&provider, soname, prefix});
  if (!is_new) return unmet->second;
  const auto may_be_asked = [&](const SymbolVersion* version) {
    return version != nullptr ? version->file == soname : !prefix.empty();
  };
  std::string names;
  const std::vector<Import> asked =
      whole_ ? whole_->some_imports(may_be_asked, names) : imports_among(imports_, may_be_asked);
  for (const Import& import : asked) {
    const bool is_its_own = import.version != nullptr || is_function_of(import.name, prefix);
    if (is_its_own && !provider.may_define(import)) unmet->second.emplace_back(import.name);
  }
  return unmet->second;
}

Strings SymbolTable::defined_with_prefix(std::string_view prefix) const {
  if (whole_) return whole_->defined_with_prefix(prefix);
  Strings names;
  for (const NamedSymbol& symbol : extract_.defined) {
    if (symbol.name.starts_with(prefix)) names.push_back(symbol.name);
  }
  return names;
}

}  // namespace cuload::impl
