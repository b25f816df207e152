// Compiled with --default-stream=per-thread.
__managed__ int sum;

extern "C" __global__ void add(int value) { atomicAdd(&sum, value); }

int add_per_thread(int value) {
  add<<<1, 4>>>(value);
  cudaDeviceSynchronize();
  return sum;
}
