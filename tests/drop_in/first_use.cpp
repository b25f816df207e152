// Linked between the two files of kernels, so it runs when one has registered and the other has
// not. FIRST_USE says how it loads cudart, if at all.
#include <cuda_runtime_api.h>

#include <cstdlib>
#include <cuload/cudart.hpp>
#include <string_view>
#include <thread>
#include <vector>

namespace {

bool use_cudart() noexcept {
  const char* setting = std::getenv("FIRST_USE");
  const std::string_view way = setting != nullptr ? setting : "";
  if (way == "try_load") return static_cast<bool>(cuload::try_load("cudart"));
  if (way == "typed") return cuload::cudaGetLastError() == cudaSuccess;
  std::vector<std::thread> threads(way == "threads" ? 8 : 0);
  for (std::thread& thread : threads) thread = std::thread(cudaDeviceSynchronize);
  for (std::thread& thread : threads) thread.join();
  return false;
}

[[maybe_unused]] const bool used = use_cudart();

}  // namespace
