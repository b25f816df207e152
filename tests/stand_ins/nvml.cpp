// Stands in for libnvidia-ml.so.1, with the stand-in driver's GPUs.
#include <cstdio>

#include "settings.hpp"

STAND_IN int nvmlInit_v2() {
  ENTER();
  return 0;
}

STAND_IN int nvmlShutdown() { return 0; }

STAND_IN int nvmlSystemGetDriverVersion(char* version, unsigned size) {
  std::snprintf(version, size, "575.57.08");
  return 0;
}

STAND_IN int nvmlDeviceGetCount_v2(int* count) {
  *count = stand_in_gpu_count();
  return 0;
}

STAND_IN int nvmlDeviceGetHandleByIndex_v2(unsigned index, size_t* device) {
  *device = index;
  return 0;
}

STAND_IN int nvmlDeviceGetName(size_t /*device*/, char* name, unsigned size) {
  std::snprintf(name, size, "Stand-in GPU");
  return 0;
}

STAND_IN int nvmlDeviceGetUUID(size_t device, char* uuid, unsigned size) {
  std::snprintf(uuid, size, "GPU-%zu", device);
  return 0;
}

STAND_IN int nvmlDeviceGetCudaComputeCapability(size_t device, int* major, int* minor) {
  return stand_in_capability(static_cast<int>(device), major, minor);
}
