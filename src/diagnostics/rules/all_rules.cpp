#include "diagnostics/rules/table.hpp"

namespace cuload::impl {

Rules all_rules() {
  static constexpr auto rows = rule_table();
  return rows;
}

}  // namespace cuload::impl
