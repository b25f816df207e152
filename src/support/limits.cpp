#include "support/limits.hpp"

#include "support/text.hpp"

namespace cuload::impl {

void refuse_past(std::string_view subject, size_t limit, std::string_view things) {
  throw LimitError(text("{} more than {} {}, which is cuload's limit.", subject, limit, things));
}

}  // namespace cuload::impl
