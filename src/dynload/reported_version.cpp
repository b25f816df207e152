#include "dynload/reported_version.hpp"

namespace cuload::impl {

Version decode_cuda_version(int code) {
  return code > 0 ? Version{code / 1000, code % 1000 / 10} : Version{};
}

Version decode_release_version(size_t code) {
  if (code == 0 || code > 9'999'999) return {};
  const int number = static_cast<int>(code);
  const int per_major = number >= 10000 ? 10000 : 1000;
  return {number / per_major, number % per_major / 100, number % 100};
}

Version reported_version(const Module& module, const Library& library, int major) {
  const VersionCall& call = library.version_call;
  if (call.style == VersionStyle::none || major < call.first_major ||
      module.symbol(call.function) == nullptr) {
    return {};
  }
  Version version;
  int code = 0;
  switch (call.style) {
    case VersionStyle::cuda_pointer:
      return module.function<VersionThroughPointer>(call.function)(&code) == 0
                 ? decode_cuda_version(code)
                 : Version{};
    case VersionStyle::coded_pointer:
      return module.function<VersionThroughPointer>(call.function)(&code) == 0
                 ? decode_release_version(static_cast<size_t>(code))
                 : Version{};
    case VersionStyle::coded_result:
      return decode_release_version(module.function<VersionAsResult>(call.function)());
    case VersionStyle::coded_int_result:
      return decode_release_version(
          static_cast<size_t>(module.function<VersionAsInt>(call.function)()));
    case VersionStyle::major_minor:
      return module.function<VersionInTwoParts>(call.function)(&version.major, &version.minor) == 0
                 ? version
                 : Version{};
    default: {
      auto* property = module.function<VersionByProperty>(call.function);
      const bool answered = property(0, &version.major) == 0 && property(1, &version.minor) == 0 &&
                            property(2, &version.patch) == 0;
      return answered ? version : Version{};
    }
  }
}

}  // namespace cuload::impl
