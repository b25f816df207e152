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
  const int width = major >= 100 && major < 1000 ? 2 : 1;
  impl::Strings fields;
  for (const int field : {major, minor, patch, build}) {
    if (field < 0) break;
    fields.push_back(impl::text("{:0{}}", field, width));
  }
  return impl::join(fields, ".");
}

}  // namespace cuload
