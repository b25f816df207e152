// Loads cuBLAS and NCCL, and prints those of its arguments that the global scope then has.
#include <dlfcn.h>

#include <cstdio>
#include <cuload/cuload.hpp>

int main(int count, char** arguments) {
  if (!cuload::try_load("cublas", "12") || !cuload::try_load("nccl", "12")) return 1;
  for (int index = 1; index < count; ++index) {
    if (dlsym(RTLD_DEFAULT, arguments[index]) != nullptr) std::printf("%s ", arguments[index]);
  }
}
