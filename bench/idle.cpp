// Uses cudart, cuBLAS and cuDNN, but only when it is given an argument.
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cudnn.h>

int main(int count, char** /*arguments*/) {
  if (count == 1) return 0;
  cublasHandle_t blas = nullptr;
  cudnnHandle_t dnn = nullptr;
  return cudaSetDevice(0) != cudaSuccess || cublasCreate(&blas) != CUBLAS_STATUS_SUCCESS ||
         cudnnCreate(&dnn) != CUDNN_STATUS_SUCCESS;
}
