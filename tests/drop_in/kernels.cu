// An ordinary CUDA program, which knows nothing of cuload. With an argument, it makes no call.
#include <cstdio>

__device__ int on_device;
__constant__ int factor = 3;
__managed__ int shared_with_host;

extern "C" __global__ void multiply(int value) {
  on_device = value * factor;
  shared_with_host = value + 1;
}

int add_per_thread(int value);

int main(int count, char**) {
  if (count > 1) return 0;
  multiply<<<2, 32>>>(7);
  cudaError_t status = cudaGetLastError();
  if (status == cudaSuccess) status = cudaDeviceSynchronize();
  if (status != cudaSuccess) {
    std::printf("%s: %s\n", cudaGetErrorName(status), cudaGetErrorString(status));
    return 1;
  }
  int product = 0;
  cudaMemcpyFromSymbol(&product, on_device, sizeof product);
  const int next = shared_with_host;
  std::printf("results %d %d %d\n", product, next, add_per_thread(5));
}
