#include <map>

#include "catalog/libraries.hpp"
#include "machine/python.hpp"
#include "snapshot/prune.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

struct CopiesOfOne {
  std::vector<const SymbolTable*> tables;
  /// Each of many copies of a library asks the same of each copy of another.
  std::unordered_map<std::string, bool> all_define;
};
using Copies = std::map<std::string, CopiesOfOne, std::less<>>;

bool is_in_every_copy(Copies& copies, std::string_view soname, const NamedSymbol& symbol) {
  const auto found = copies.find(soname);
  if (found == copies.end()) return true;
  const auto [answer, is_new] =
      found->second.all_define.try_emplace(key_of(symbol.name, symbol.version));
  if (is_new) {
    answer->second = !any_where(found->second.tables, [&](const SymbolTable* table) {
      return table->readable() && !table->defines(symbol.name, symbol.version);
    });
  }
  return answer->second;
}

/// Returns whether some choice of copies would leave the import unmet.
bool may_fail(Copies& copies, const std::string& path, const BinaryInfo& elf,
              const NamedSymbol& symbol) {
  if (!symbol.version.empty()) {
    // glibc has moved the functions of its small libraries into libc.
    const bool has_moved = symbol.version.starts_with("GLIBC_") && copies.contains("libc.so.6") &&
                           is_in_every_copy(copies, "libc.so.6", symbol);
    return !has_moved && !is_in_every_copy(copies, symbol.library, symbol);
  }
  // What a Python extension takes from its host is not judged.
  const bool of_nvidia = any_where(all_libraries(), [&](const Library& library) {
    return !library.unversioned_prefix.empty() &&
           symbol.name.starts_with(library.unversioned_prefix);
  });
  if (!of_nvidia && !site_holding(path).empty()) return false;
  return !any_where(elf.needed, [&](const std::string& name) {
    return copies.contains(name) && is_in_every_copy(copies, name, symbol);
  });
}

}  // namespace

void keep_relevant_symbols(const Machine& machine, const Strings& repeated, FileCache& kept) {
  FileCache::Table<BinaryInfo> binaries = kept.headers;
  std::erase_if(binaries, [&](const auto& each) {
    return !machine.files.cache().symbols.contains(each.first) &&
           any_where(repeated,
                     [&](const std::string& folder) { return is_inside(each.first, folder); });
  });
  Copies copies;
  for (const auto& [path, elf] : binaries) {
    if (!elf.sound()) continue;
    copies[elf.soname.empty() ? file_name(path) : elf.soname].tables.push_back(
        &machine.binaries().symbols(path));
  }
  std::map<std::string, SymbolExtract> extracts;
  std::set<NamedSymbol> asked;
  for (const auto& [path, elf] : binaries) {
    SymbolExtract& extract = extracts[path];
    extract.readable = machine.binaries().symbols(path).readable();
    bool shows_training = false;
    for (const Import& import : machine.binaries().symbols(path).imports()) {
      const NamedSymbol symbol{
          std::string(import.name), import.version != nullptr ? import.version->name : "",
          import.version != nullptr ? import.version->file : "", import.is_data};
      const bool first_to_train = !shows_training && is_for_training(import.name);
      if (!first_to_train && !machine.binaries().symbols(path).was_unmet(import.name) &&
          !may_fail(copies, path, elf, symbol)) {
        continue;
      }
      shows_training = shows_training || first_to_train;
      extract.imports.push_back(symbol);
      asked.insert({symbol.name, symbol.version});
    }
  }
  for (const auto& [path, records] : kept.recorded_needs) {
    for (const std::string& record : records) {
      if (record.starts_with("calls ")) asked.insert({words(record).back(), ""});
    }
  }
  for (auto& [path, extract] : extracts) {
    const SymbolTable& table = machine.binaries().symbols(path);
    std::copy_if(
        asked.begin(), asked.end(), std::back_inserter(extract.defined),
        [&](const NamedSymbol& symbol) { return table.defines(symbol.name, symbol.version); });
    const auto known = identify(kept.headers[path].soname);
    if (known && !known->library->minor_symbol_prefix.empty()) {
      for (const std::string& name :
           table.defined_with_prefix(known->library->minor_symbol_prefix)) {
        add_once(extract.defined, NamedSymbol{name, ""});
      }
    }
    kept.symbols[path] = std::make_shared<SymbolTable>(std::move(extract), kept.headers[path]);
  }
}

}  // namespace cuload::impl
