#pragma once

#include "support/text.hpp"

namespace cuload::impl {

/// Adds lines to the file of plan/kept_variables.hpp, and has Python follow it whenever it starts.
void keep_variables(const std::string& site, const Strings& lines);

}  // namespace cuload::impl
