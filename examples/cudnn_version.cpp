// The smallest use: one call, which loads cuDNN or says why it cannot.
#include <cuload/cudnn.hpp>
#include <iostream>

int main() {
  try {
    std::cout << cuload::cudnnGetVersion() << '\n';
  } catch (const cuload::PreconditionNotMetError& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
