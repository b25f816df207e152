// Built twice, as two shared libraries that each contain cuload.
#include <cuda_runtime_api.h>
#include <cufft.h>

#include <cuload/cuload.hpp>

extern "C" void plugin_take_cudart_from(const char* folder) {
  cuload::set_directory("cudart", folder);
}

extern "C" const char* plugin_error_text() {
  return cudaGetErrorString(cudaErrorInsufficientDriver);
}

extern "C" int plugin_has_failed() { return cuload::drop_in_failure() ? 1 : 0; }

extern "C" int plugin_fft_version(int* version) { return cufftGetVersion(version); }

extern "C" void plugin_throw_on_failure() {
  cuload::set_drop_in_handler([](const cuload::PreconditionNotMetError& error) { throw error; });
  cudaDeviceSynchronize();
}
