#pragma once

#include <chrono>
#include <functional>

#include "support/text.hpp"

namespace cuload::impl {

/// The items on which `touch` takes longer than `patience`. The thread that is stuck on one is left
/// behind, so this is for run_check and not for the library.
Strings those_that_hang(const Strings& items, const std::function<void(const std::string&)>& touch,
                        std::chrono::milliseconds patience);

}  // namespace cuload::impl
