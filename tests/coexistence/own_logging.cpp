// A host that has fmt and spdlog under their own names.
#include <cuda_runtime_api.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

int main() {
  try {
    spdlog::set_default_logger(spdlog::stdout_logger_st("cuload"));
    spdlog::set_pattern("host: %v");
    spdlog::info(fmt::format("status {}", static_cast<int>(cudaDeviceSynchronize())));
  } catch (const std::exception&) {
    return 1;
  }
}
