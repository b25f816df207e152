#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cuload {

/// A dotted version. Fields that are not known are -1, and count as 0 in comparisons.
struct Version {
  int major = -1;
  int minor = -1;
  int patch = -1;
  int build = -1;

  /// Reads one to four dotted numbers, and nothing else.
  [[nodiscard]] static std::optional<Version> parse(std::string_view text) noexcept;

  [[nodiscard]] constexpr bool known() const noexcept { return major >= 0; }

  /// "9.10.2", or "535.104.05" for a driver; empty where the version is not known.
  [[nodiscard]] std::string str() const;
};

namespace detail {
constexpr int compare(const Version& a, const Version& b) noexcept {
  for (const auto field : {&Version::major, &Version::minor, &Version::patch, &Version::build}) {
    const int left = a.*field < 0 ? 0 : a.*field;
    const int right = b.*field < 0 ? 0 : b.*field;
    if (left != right) return left < right ? -1 : 1;
  }
  return 0;
}
}  // namespace detail

constexpr bool operator==(const Version& a, const Version& b) { return detail::compare(a, b) == 0; }
constexpr bool operator!=(const Version& a, const Version& b) { return detail::compare(a, b) != 0; }
constexpr bool operator<(const Version& a, const Version& b) { return detail::compare(a, b) < 0; }
constexpr bool operator<=(const Version& a, const Version& b) { return detail::compare(a, b) <= 0; }
constexpr bool operator>(const Version& a, const Version& b) { return detail::compare(a, b) > 0; }
constexpr bool operator>=(const Version& a, const Version& b) { return detail::compare(a, b) >= 0; }

}  // namespace cuload
