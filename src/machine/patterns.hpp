#pragma once

#include <string>
#include <string_view>

#include "machine/machine.hpp"

namespace cuload::impl {

/// Whether `name` fits `pattern`, in which * is any text.
bool fits_pattern(std::string_view name, std::string_view pattern);

/// The folders that a pattern of catalog/layouts.hpp stands for, below `base`; newest version
/// first.
Strings folders_matching(const Machine& machine, std::string_view pattern,
                         const std::string& base = "/");

}  // namespace cuload::impl
