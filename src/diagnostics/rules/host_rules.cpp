#include <algorithm>

#include "diagnostics/rules/table.hpp"

namespace cuload::impl {

Rules host_rules() {
  static constexpr auto rows = []() consteval {
    constexpr auto all = rule_table();
    std::array<Rule, std::ranges::count(all, true, &Rule::is_in_hosts)> some{};
    std::ranges::copy_if(all, some.begin(), &Rule::is_in_hosts);
    return some;
  }
  ();
  return rows;
}

}  // namespace cuload::impl
