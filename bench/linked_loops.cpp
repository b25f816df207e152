#include <curand.h>

#include <mutex>

#include "loops.hpp"

namespace {

// Volatile, or the compiler would know where it points.
decltype(&curandGetVersion) volatile address = &curandGetVersion;

}  // namespace

void linked_loop(long turns) {
  repeat(turns, [](int* version) { curandGetVersion(version); });
}

void pointer_loop(long turns) {
  repeat(turns, [pointer = address](int* version) { pointer(version); });
}

void call_once_loop(long turns) {
  repeat(turns, [](int* version) {
    static std::once_flag opened;
    std::call_once(opened, [] {});
    static const auto function = address;
    function(version);
  });
}
