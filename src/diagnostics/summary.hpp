#pragma once

#include <cuload/report.hpp>
#include <vector>

#include "diagnostics/inquiry.hpp"

namespace cuload::impl {

/// Adds to the findings the state of each layer, what was not checked, and the status.
Report summarize(const Inquiry& inquiry, Level level, std::vector<Finding> findings);

}  // namespace cuload::impl
