// Built with -fno-exceptions and -fno-rtti. It calls from a static constructor and destructor.
#include <cstdio>
#include <cuload/curand.hpp>
#include <cuload/library.hpp>

namespace {

struct Caller {
  Caller() noexcept {
    int version = 0;
    const int status = curandGetVersion(&version);
    std::printf("constructor: %d %d\n", status, version == CURAND_VERSION);
  }

  // These functions are bound here, after main has ended.
  ~Caller() {
    int major = 0;
    const int status = curandGetProperty(MAJOR_VERSION, &major);
    if (cuload::try_load("curand")) cuload::curandGetProperty(MAJOR_VERSION, &major);
    std::printf("destructor: %d %d\n", status, major == CURAND_VER_MAJOR);
  }
} caller;

}  // namespace

int main() {}
