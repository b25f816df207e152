#include "catalog/frameworks.hpp"

#include "support/lists.hpp"

namespace cuload::impl {

#include "data/frameworks.inc"

std::span<const Framework> all_frameworks() { return frameworks; }

Strings framework_names() {
  Strings names;
  for (const Framework& framework : frameworks) add_once(names, framework.name);
  return names;
}

const Framework* find_framework(std::string_view name) {
  const std::string wanted = join(words(lower(name), " \t\r\n\"'_-"), "-");
  return first_where(frameworks, [&](const Framework& row) {
    return wanted == replace_all(lower(row.title), " ", "-") ||
           fits_any(wanted,
                    text("{} {} {} {}", row.name, row.aliases, row.gpu_packages, row.cpu_packages));
  });
}

}  // namespace cuload::impl
