// The core of a framework: it computes on the GPU where there is one, and otherwise on the CPU,
// saying why. The same binary starts on any machine.
#include <cuload/cublas.hpp>
#include <cuload/cudart.hpp>
#include <iostream>
#include <memory>
#include <numeric>
#include <vector>

namespace {

using Vector = std::vector<float>;

auto upload(const Vector& values) {
  const size_t bytes = values.size() * sizeof(float);
  float* address = nullptr;
  CULOAD_CHECK(cuload::cudaMalloc(&address, bytes));
  std::unique_ptr<float, decltype(&cuload::cudaFree)> buffer(address, cuload::cudaFree);
  CULOAD_CHECK(cuload::cudaMemcpy(address, values.data(), bytes, cudaMemcpyHostToDevice));
  return buffer;
}

float dot_on_gpu(const Vector& x, const Vector& y) {
  cublasHandle_t handle = nullptr;
  CULOAD_CHECK(cuload::cublasCreate(&handle));
  const std::unique_ptr<cublasContext, decltype(&cuload::cublasDestroy)> owner(
      handle, cuload::cublasDestroy);
  float result = 0;
  CULOAD_CHECK(cuload::cublasSdot(handle, static_cast<int>(x.size()), upload(x).get(), 1,
                                  upload(y).get(), 1, &result));
  return result;
}

float dot_on_cpu(const Vector& x, const Vector& y) {
  return std::inner_product(x.begin(), x.end(), y.begin(), 0.0F);
}

bool gpu_is_usable() {
  // With no needs given, it checks what cuload_link named, at the versions of the headers.
  const cuload::Report report =
      cuload::check({}, {cuload::Level::load, /*initialize_driver=*/true});
  if (report.status == cuload::Status::fail) {
    const cuload::Finding& cause = report.findings.front();
    std::cerr << "Using the CPU [" << cause.code << "]: " << cause.summary << '\n';
    if (!cause.fixes.empty()) std::cerr << "  " << cause.fixes.front().summary << '\n';
  } else if (!report.ok()) {
    std::cerr << "Using the CPU:\n" << cuload::to_text(report);
  }
  return report.ok();
}

}  // namespace

int main() {
  try {
    const Vector x{1, 2, 3};
    const Vector y{4, 5, 6};
    const bool on_gpu = gpu_is_usable();
    std::cout << (on_gpu ? dot_on_gpu(x, y) : dot_on_cpu(x, y))
              << (on_gpu ? " on the GPU\n" : " on the CPU\n");
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
