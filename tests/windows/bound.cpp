// Calls cudart through both kinds of bindings; or, given any argument, cuDNN.
#include <cuload/cudart.hpp>
#include <cuload/cudnn.hpp>
#include <iostream>

int main(int count, char** /*arguments*/) {
  try {
    if (count > 1) {
      std::cout << "cuDNN " << cuload::cudnnGetVersion() << " and " << cudnnGetVersion() << '\n';
      return 0;
    }
    int version = 0;
    const cudaError_t status = cudaRuntimeGetVersion(&version);
    std::cout << "drop-in " << static_cast<int>(status) << ' ' << version / 1000 << '\n';
    version = 0;
    cuload::cudaRuntimeGetVersion(&version);
    std::cout << "typed " << version / 1000 << '\n';
  } catch (const std::exception& error) {
    std::cout << error.what() << '\n';
    return 1;
  }
}
