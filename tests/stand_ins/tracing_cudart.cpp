// Stands in for the part of libcudart that nvcc's code calls, and prints what it is told. A handle
// or a kernel that it did not give out is printed as unknown.
#include <cstdio>
#include <deque>
#include <map>
#include <string>
#include <vector>

#define STAND_IN extern "C" __attribute__((visibility("default")))

namespace {

struct Size {
  unsigned x, y, z;
};

struct Managed {
  void** handle;
  void** host;
  std::vector<char> memory;
};

struct Runtime {
  std::deque<void*> images;
  std::map<const void*, std::string> names;
  std::deque<Managed> managed;
  Size grid{};
  Size block{};

  ~Runtime() { std::puts("unloaded"); }
} runtime;

std::string binary(void** handle) {
  for (size_t index = 0; index < runtime.images.size(); ++index) {
    if (&runtime.images[index] == handle) return "binary " + std::to_string(index);
  }
  return "unknown binary";
}

const char* name_of(const void* host) {
  return runtime.names.contains(host) ? runtime.names[host].c_str() : "unknown";
}

int launch(const char* stream, const void* kernel, Size grid, Size block, void** values) {
  std::printf("launch %s<<<%u, %u>>>(%d) on the %s stream\n", name_of(kernel), grid.x, block.x,
              *static_cast<int*>(values[0]), stream);
  return 0;
}

}  // namespace

STAND_IN void** __cudaRegisterFatBinary(void* image) {
  void** handle = &runtime.images.emplace_back(image);
  std::printf("%s: image %x\n", binary(handle).c_str(), *static_cast<unsigned*>(image));
  return handle;
}

STAND_IN void __cudaRegisterFatBinaryEnd(void** handle) {
  std::printf("%s: end\n", binary(handle).c_str());
}

STAND_IN void __cudaUnregisterFatBinary(void** handle) {
  std::printf("%s: unregister\n", binary(handle).c_str());
}

STAND_IN void __cudaRegisterFunction(void** handle, const char* host, char* /*device*/,
                                     const char* name, int thread_limit) {
  runtime.names[host] = name;
  std::printf("%s: function %s %d\n", binary(handle).c_str(), name, thread_limit);
}

STAND_IN void __cudaRegisterVar(void** handle, char* host, char* /*device*/, const char* name,
                                int external, size_t size, int constant, int global) {
  runtime.names[host] = name;
  std::printf("%s: variable %s %d %zu %d %d\n", binary(handle).c_str(), name, external, size,
              constant, global);
}

STAND_IN void __cudaRegisterManagedVar(void** handle, void** host, char* /*device*/,
                                       const char* name, int external, size_t size, int constant,
                                       int global) {
  runtime.managed.push_back({handle, host, std::vector<char>(size)});
  std::printf("%s: managed %s %d %zu %d %d\n", binary(handle).c_str(), name, external, size,
              constant, global);
}

STAND_IN char __cudaInitModule(void** handle) {
  for (Managed& each : runtime.managed) {
    if (each.handle == handle) *each.host = each.memory.data();
  }
  std::printf("%s: initialise\n", binary(handle).c_str());
  return 1;
}

STAND_IN unsigned __cudaPushCallConfiguration(Size grid, Size block) {
  runtime.grid = grid;
  runtime.block = block;
  return 0;
}

STAND_IN int __cudaPopCallConfiguration(Size* grid, Size* block) {
  *grid = runtime.grid;
  *block = runtime.block;
  return 0;
}

STAND_IN int __cudaGetKernel(const void** kernel, const void* host) {
  *kernel = host;
  return 0;
}

#define LAUNCHER(function, stream)                                                  \
  STAND_IN int function(const void* kernel, Size grid, Size block, void** values) { \
    return launch(stream, kernel, grid, block, values);                             \
  }
LAUNCHER(cudaLaunchKernel, "legacy")
LAUNCHER(cudaLaunchKernel_ptsz, "per-thread")
LAUNCHER(__cudaLaunchKernel, "legacy")
LAUNCHER(__cudaLaunchKernel_ptsz, "per-thread")

STAND_IN int cudaMemcpyFromSymbol(void* /*to*/, const void* symbol) {
  std::printf("copy from %s\n", name_of(symbol));
  return 0;
}

STAND_IN int cudaGetLastError() { return 0; }
STAND_IN int cudaDeviceSynchronize() { return 0; }
STAND_IN const char* cudaGetErrorName(int /*status*/) { return ""; }
STAND_IN const char* cudaGetErrorString(int /*status*/) { return ""; }
