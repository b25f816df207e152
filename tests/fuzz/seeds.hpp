#pragma once

#include "support/text.hpp"

namespace cuload::testing {

/// Sound inputs of a reader, for mutation to start from.
impl::Strings seeds_for(std::string_view reader);

}  // namespace cuload::testing
