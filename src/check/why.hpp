#pragma once

#include "machine/machine.hpp"
#include "report/render_commands.hpp"
#include "targets/request.hpp"

namespace cuload::impl {

struct SearchTold {
  SearchStory story;
  std::string in_words;
};

/// Tells where the request's target looks for a library, and what becomes of each copy. Throws
/// std::invalid_argument if it does not ask for that library.
SearchTold tell_search(const Machine& opened, Request request, const std::string& library);

}  // namespace cuload::impl
