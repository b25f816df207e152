#include "machine/symbol_table.hpp"

#include "support/lists.hpp"

namespace cuload::impl {

SymbolTable::SymbolTable(const File& file, const Elf& elf)
    : elf_(&elf), whole_(std::make_unique<Symbols>(file, elf)) {}

SymbolTable::SymbolTable(SymbolExtract extract, const Elf& elf)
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
  if (whole_) return whole_->address_of(name, version).has_value();
  return std::binary_search(extract_.defined.begin(), extract_.defined.end(),
                            NamedSymbol{std::string(name), std::string(version)});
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
