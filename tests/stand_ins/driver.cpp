// Stands in for libcuda.so.1. A GPU's memory is the heap, and calls are checked as the driver does.
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>
#include <thread>
#include <utility>
#include <vector>

#include "settings.hpp"

namespace {

enum Status {
  ok = 0,
  invalid_value = 1,
  out_of_memory = 2,
  not_initialized = 3,
  no_device = 100,
  invalid_device = 101,
  invalid_context = 201,
  invalid_ptx = 218,
  not_found = 500
};

/// What run_check promises to stay under.
constexpr size_t memory_limit = size_t{64} << 20;

struct Allocation {
  std::vector<char> bytes;
  int device;
};

bool initialized = false;
int current = -1;
int retained[16] = {};  ///< The address of an element is that GPU's context.
std::map<const char*, Allocation> allocations;

const std::map<std::string, std::string>& settings() {
  static const auto parsed = [] {
    std::map<std::string, std::string> all{
        {"gpus", "8.6"}, {"cuda", "12090"}, {"mode", "0"}, {"free", "8000"}};
    const char* list = std::getenv("STAND_IN");
    std::istringstream words(list != nullptr ? list : "");
    for (std::string word; words >> word;) {
      all[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    }
    return all;
  }();
  return parsed;
}

std::string fault_of(const char* function) {
  const std::string fault = stand_in_setting(function);
  const size_t at = fault.find('@');
  return at == std::string::npos || std::stoi(fault.substr(at + 1)) == current ? fault.substr(0, at)
                                                                               : "";
}

int device_status(int device) {
  if (!initialized) return not_initialized;
  return device >= 0 && device < stand_in_gpu_count() ? ok : invalid_device;
}

int gpu_of(void* context) { return static_cast<int>(static_cast<int*>(context) - retained); }

}  // namespace

const char* stand_in_setting(const char* name) {
  return settings().contains(name) ? settings().at(name).c_str() : "";
}

int stand_in_enter(const char* function) {
  if (settings().contains("trace")) {
    std::ofstream(stand_in_setting("trace"), std::ios::app) << function << ' ' << getpid() << '\n';
  }
  const std::string fault = fault_of(function);
  if (fault == "abort" || fault == "exit") std::printf("last words from %s\n", function);
  if (fault == "abort") std::abort();
  if (fault == "exit") _exit(0);
  while (fault == "hang") std::this_thread::sleep_for(std::chrono::hours(1));
  return static_cast<int>(std::strtol(fault.c_str(), nullptr, 10));
}

void stand_in_write(const char* function, void* to, const void* from, size_t bytes) {
  if (fault_of(function) != "idle") std::memcpy(to, from, bytes);
  if (fault_of(function) == "wrong") static_cast<float*>(to)[bytes / sizeof(float) - 1] += 1;
}

bool stand_in_on_gpu(const void* address, size_t bytes, int device) {
  const auto* start = static_cast<const char*>(address);
  auto found = allocations.upper_bound(start);
  if (found == allocations.begin()) return false;
  --found;
  return start + bytes <= found->first + found->second.bytes.size() &&
         found->second.device == (device < 0 ? current : device);
}

int stand_in_gpu_count() {
  return static_cast<int>(std::ranges::count(settings().at("gpus"), '.'));
}
int stand_in_current_gpu() { return current; }

int stand_in_capability(int device, int* major, int* minor) {
  std::istringstream list(stand_in_setting("gpus"));
  char mark = 0;
  for (int index = 0; index <= device; ++index) list >> *major >> mark >> *minor >> mark;
  return ok;
}

int cuInit(unsigned flags) {
  ENTER();
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (flags != 0) return invalid_value;
  initialized = stand_in_gpu_count() > 0 && (visible == nullptr || *visible != '\0');
  return initialized ? ok : no_device;
}

STAND_IN int cuDriverGetVersion(int* version) {
  ENTER();
  *version = std::stoi(stand_in_setting("cuda"));
  return ok;
}

STAND_IN int cuDeviceGetCount(int* count) {
  ENTER();
  if (initialized) *count = stand_in_gpu_count();
  return initialized ? ok : not_initialized;
}

STAND_IN int cuDeviceGet(int* device, int index) {
  *device = index;
  return device_status(index);
}

STAND_IN int cuDeviceGetName(char* name, int size, int device) {
  std::snprintf(name, static_cast<size_t>(size), "Stand-in GPU");
  return device_status(device);
}

STAND_IN int cuDeviceGetAttribute(int* value, int attribute, int device) {
  int major = 0;
  int minor = 0;
  stand_in_capability(device, &major, &minor);
  const std::map<int, int> values{
      {75, major}, {76, minor}, {20, std::stoi(stand_in_setting("mode"))}};
  if (!values.contains(attribute)) return invalid_value;
  *value = values.at(attribute);
  return device_status(device);
}

STAND_IN int cuDeviceCanAccessPeer(int* can, int device, int peer) {
  *can = device != peer ? 1 : 0;
  return device_status(peer);
}

int cuDevicePrimaryCtxRetain(void** context, int device) {
  if (const int status = device_status(device)) return status;
  const int before = std::exchange(current, device);
  const int status = stand_in_enter(__func__);
  current = before;
  if (status != ok) return status;
  *context = &retained[device];
  ++retained[device];
  return ok;
}

STAND_IN int cuDevicePrimaryCtxRelease_v2(int device) {
  ENTER();
  if (--retained[device] == 0 && current == device) current = -1;
  return ok;
}

int cuCtxSetCurrent(void* context) {
  current = gpu_of(context);
  return retained[current] > 0 ? ok : invalid_context;
}

STAND_IN int cuCtxSynchronize() {
  ENTER();
  return current >= 0 ? ok : invalid_context;
}

STAND_IN int cuCtxEnablePeerAccess(void* peer, unsigned flags) {
  ENTER();
  return flags == 0 && gpu_of(peer) != current ? ok : invalid_value;
}

int cuMemAlloc_v2(void** address, size_t bytes) {
  ENTER();
  if (current < 0) return invalid_context;
  size_t used = bytes;
  for (const auto& each : allocations) used += each.second.bytes.size();
  if (bytes == 0 || used > memory_limit) return bytes == 0 ? invalid_value : out_of_memory;
  Allocation allocation{std::vector<char>(bytes), current};
  *address = allocation.bytes.data();
  allocations.emplace(allocation.bytes.data(), std::move(allocation));
  return ok;
}

STAND_IN int cuMemGetInfo_v2(size_t* free, size_t* total) {
  *free = std::stoul(stand_in_setting("free")) << 20;
  *total = *free;
  return ok;
}

int cuMemFree_v2(void* address) {
  ENTER();
  return allocations.erase(static_cast<char*>(address)) == 1 ? ok : invalid_value;
}

STAND_IN int cuMemcpyHtoD_v2(void* to, const void* from, size_t bytes) {
  ENTER();
  if (!stand_in_on_gpu(to, bytes)) return invalid_value;
  stand_in_write(__func__, to, from, bytes);
  return ok;
}

STAND_IN int cuMemcpyDtoH_v2(void* to, const void* from, size_t bytes) {
  ENTER();
  if (!stand_in_on_gpu(from, bytes)) return invalid_value;
  stand_in_write(__func__, to, from, bytes);
  return ok;
}

STAND_IN int cuMemcpyPeer(void* to, void* to_context, const void* from, void* from_context,
                          size_t bytes) {
  ENTER();
  if (!stand_in_on_gpu(to, bytes, gpu_of(to_context)) ||
      !stand_in_on_gpu(from, bytes, gpu_of(from_context))) {
    return invalid_value;
  }
  stand_in_write(__func__, to, from, bytes);
  return ok;
}

STAND_IN int cuModuleLoadData(std::string** module, const char* ptx) {
  ENTER();
  if (current < 0) return invalid_context;
  int major = 0;
  int minor = 0;
  stand_in_capability(current, &major, &minor);
  const char* target = std::strstr(ptx, ".target sm_");
  if (target == nullptr || std::stoi(target + std::strlen(".target sm_")) > major * 10 + minor) {
    return invalid_ptx;
  }
  *module = new std::string(ptx);
  return ok;
}

STAND_IN int cuModuleGetFunction(std::string** function, std::string* module, const char* name) {
  *function = module;
  return module->find(std::string(".entry ") + name + "(") != std::string::npos ? ok : not_found;
}

STAND_IN int cuModuleUnload(std::string* module) {
  delete module;
  return ok;
}

/// Does what the probe's kernel is documented to do, for the threads that are launched.
STAND_IN int cuLaunchKernel(void* function, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                            unsigned threads, unsigned threads_y, unsigned threads_z,
                            unsigned /*shared*/, void* /*stream*/, void** arguments, void** extra) {
  ENTER();
  const float* input = *static_cast<float**>(arguments[0]);
  float* output = *static_cast<float**>(arguments[1]);
  std::vector<float> result(std::min(*static_cast<unsigned*>(arguments[2]), blocks * threads));
  const size_t bytes = result.size() * sizeof(float);
  if (function == nullptr || extra != nullptr || threads > 1024 ||
      blocks_y * blocks_z * threads_y * threads_z != 1 || !stand_in_on_gpu(input, bytes) ||
      !stand_in_on_gpu(output, bytes)) {
    return invalid_value;
  }
  for (size_t index = 0; index < result.size(); ++index) {
    result[index] = 3 * input[index] + static_cast<float>(index);
  }
  stand_in_write(__func__, output, result.data(), bytes);
  return ok;
}
