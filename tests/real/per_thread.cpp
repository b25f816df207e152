#define CUDA_API_PER_THREAD_DEFAULT_STREAM 1
#include <cuload/cuda.hpp>
#include <cuload/cudart.hpp>

#include "release.hpp"

void* cuload::testing::per_thread_copy() { return reinterpret_cast<void*>(&cuload::cudaMemcpy); }
int cuload::testing::per_thread_upload() { return cuload::cuMemcpyHtoD(0, nullptr, 0); }
