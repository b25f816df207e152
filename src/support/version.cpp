#include <cuload/version.hpp>

#include "support/text.hpp"

namespace cuload {

std::optional<Version> Version::parse(std::string_view text) noexcept {
  Version version;
  for (int* field : {&version.major, &version.minor, &version.patch, &version.build}) {
    const size_t dot = text.find('.');
    const auto number = impl::parse_int(text.substr(0, dot));
    if (!number || text.starts_with('-')) break;
    *field = *number;
    if (dot == std::string_view::npos) return version;
    text.remove_prefix(dot + 1);
  }
  return std::nullopt;
}

std::string Version::str() const {
  // Only drivers have three-digit majors, and NVIDIA pads their other fields.
  const bool pads = major >= 100 && major < 1000;
  std::string spelt;
  for (const int field : {major, minor, patch, build}) {
    if (field < 0) break;
    spelt.append(spelt.empty() ? "" : ".")
        .append(pads && field < 10 ? "0" : "")
        .append(std::to_string(field));
  }
  return spelt;
}

}  // namespace cuload
