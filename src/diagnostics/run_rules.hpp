#pragma once

#include "diagnostics/rules/rule.hpp"

namespace cuload::impl {

struct RuleResults {
  Diagnoses diagnoses;
  Strings not_checked;
};

/// Runs the rules in their order, and skips those that their rows exclude.
RuleResults run_rules(Context context, Rules rules);

}  // namespace cuload::impl
