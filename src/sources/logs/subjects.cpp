#include "sources/logs/subjects.hpp"

#include "catalog/frameworks.hpp"
#include "support/lists.hpp"
#include "support/text.hpp"

namespace cuload::impl {

const LoggedFileKind* logged_kind_of(std::string_view name) {
  const std::string folded = lower(name);
  return first_where(logs::file_kinds,
                     [&](const LoggedFileKind& each) { return fits_any(folded, each.names); });
}

std::optional<SymbolKind> kind_of_symbol(std::string_view name) {
  for (const Framework& framework : all_frameworks()) {
    if (any_where(words(framework.symbols), [&](const std::string& pattern) {
          return fits_pattern(name, pattern) && !fits_any(pattern, logs::ambiguous_symbols);
        })) {
      return SymbolKind{framework.symbols, logs::other_framework_causes, "", framework.name};
    }
  }
  for (const SymbolKind& kind : logs::symbol_kinds) {
    if (fits_any(name, kind.names)) return kind;
  }
  // The functions of the driver have a capital after "cu".
  if (name.size() > 3 && name.starts_with("cu") && name[2] >= 'A' && name[2] <= 'Z') {
    return SymbolKind{"", logs::driver_symbol_causes, "cuda"};
  }
  return std::nullopt;
}

bool is_framework_package(std::string_view name) {
  const std::string folded = lower(name);
  return contains(framework_names(), folded) || fits_any(folded, logs::framework_parts);
}

bool is_extension_package(std::string_view name) {
  return fits_any(lower(name), logs::extension_packages) && !is_framework_package(name);
}

bool is_kernel_module(std::string_view dotted_name) {
  const std::string_view last = dotted_name.substr(dotted_name.rfind('.') + 1);
  const std::string_view package = dotted_name.substr(0, dotted_name.find('.'));
  return fits_any(last, logs::kernel_modules) ||
         (is_extension_package(package) && fits_any(last, logs::extension_modules));
}

}  // namespace cuload::impl
