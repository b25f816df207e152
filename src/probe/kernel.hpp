#pragma once

#include <cuload/version.hpp>
#include <string>

namespace cuload::impl {

inline constexpr const char* kernel_name = "scale_and_index";

/// PTX for `scale_and_index(const float* in, float* out, unsigned count)`: out[i] = 3 * in[i] + i.
std::string kernel_ptx(Version capability);

}  // namespace cuload::impl
