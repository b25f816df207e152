// What the statuses of NVIDIA's libraries say about the machine.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "catalog/findings.hpp"

namespace cuload::impl {

struct StatusMeaning {
  std::string_view library;
  int status;
  std::string_view name;
  Code code = {};  ///< The finding that it points to; empty where it names no cause.
  std::string_view meaning;
  bool about_setup = false;      ///< A check of the machine can tell more.
  std::string_view remedy = {};  ///< Where there is no finding to give one.
};

/// The statuses of the driver that are acted on.
namespace driver_status {
inline constexpr int stub = 34;
inline constexpr int unavailable = 46;
inline constexpr int no_device = 100;
inline constexpr int invalid_device = 101;
inline constexpr int not_found = 500;
inline constexpr int system_not_ready = 802;
inline constexpr int mismatch = 803;
inline constexpr int compat_unsupported = 804;
inline constexpr int unknown = 999;
}  // namespace driver_status

std::span<const StatusMeaning> all_statuses();

/// Returns null for a status that the table does not have.
const StatusMeaning* find_status(std::string_view library, int status);

/// "209 (CUDA_ERROR_NO_BINARY_FOR_GPU)"
std::string describe_status(std::string_view library, int status);

/// Returns the finding that the system loader's message points to, or call-failed.
Code code_of_refusal(std::string_view message);

}  // namespace cuload::impl
