// An ordinary CUDA program. Its one line of cuload is in CMakeLists.txt, and with that it starts on
// a machine without CUDA and says what is missing.
#include <cstdio>

__global__ void saxpy(float a, const float* x, float* y) { y[threadIdx.x] += a * x[threadIdx.x]; }

int main() {
  float values[] = {1, 2, 3};
  float* on_gpu = nullptr;
  cudaError_t status = cudaMalloc(&on_gpu, sizeof values);
  if (status == cudaSuccess) {
    cudaMemcpy(on_gpu, values, sizeof values, cudaMemcpyHostToDevice);
    saxpy<<<1, 3>>>(2, on_gpu, on_gpu);
    cudaMemcpy(values, on_gpu, sizeof values, cudaMemcpyDeviceToHost);
    cudaFree(on_gpu);
    status = cudaGetLastError();
  }
  if (status != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
    return 1;
  }
  std::printf("%g %g %g\n", values[0], values[1], values[2]);
}
