// Linked to libcudart_static.a, so the real names of cudart are the archive's.
#include <curand.h>

#include <cstdio>
#include <cuload/cudart.hpp>

int main() {
  int version = 0;
  std::printf("%s\n", cudaGetErrorName(cudaErrorNoDevice));
  std::printf("%d\n", curandGetVersion(&version));
  if (cuload::try_load("cudart")) std::printf("%s\n", cuload::cudaGetErrorName(cudaErrorNotReady));
}
