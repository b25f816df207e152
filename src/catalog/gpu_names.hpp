#pragma once

#include <cuload/version.hpp>
#include <optional>
#include <string_view>

namespace cuload::impl {

/// The compute capability that "8.6", "sm_86", "A10" or "NVIDIA GeForce RTX 3090" stands for.
std::optional<Version> capability_named(std::string_view name);

bool is_geforce(std::string_view name);

}  // namespace cuload::impl
