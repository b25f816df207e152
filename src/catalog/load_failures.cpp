#include "catalog/statuses.hpp"
#include "support/text.hpp"

namespace cuload::impl {
namespace {

struct Refusal {
  std::string_view words;
  Code code;
};

#include "data/load_failures.inc"

}  // namespace

bool means_absent(std::string_view code) { return fits_any(code, codes_of_absence); }

Code code_of_refusal(std::string_view message) {
  const auto* row =
      first_where(refusals, [&](const auto& each) { return has_text(message, each.words); });
  return row != nullptr ? row->code : Code("call-failed");
}

}  // namespace cuload::impl
