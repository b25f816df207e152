#include "catalog/statuses.hpp"

#include "support/lists.hpp"
#include "support/text.hpp"

namespace cuload::impl {

#include "data/statuses.inc"

std::span<const StatusMeaning> all_statuses() { return statuses; }

const StatusMeaning* find_status(std::string_view library, int status) {
  return first_where(statuses, [&](const StatusMeaning& row) {
    return row.library == library && row.status == status;
  });
}

std::string describe_status(std::string_view library, int status) {
  const StatusMeaning* known = find_status(library, status);
  return known != nullptr ? text("{} ({})", status, known->name) : std::to_string(status);
}

}  // namespace cuload::impl
