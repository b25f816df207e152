#include "catalog/findings.hpp"

namespace cuload::impl {

#include "data/findings.inc"

constexpr std::span<const FindingKind> finding_kinds = finding_rows;

const FindingKind* find_finding_kind(std::string_view code) {
  return first_where(finding_kinds, [&](const FindingKind& row) { return row.code == code; });
}

FoundCode find_code(std::string_view name) {
  const FindingKind* row = find_finding_kind(name);
  return row != nullptr ? FoundCode{Code(*row), row->topic} : FoundCode{};
}

}  // namespace cuload::impl
