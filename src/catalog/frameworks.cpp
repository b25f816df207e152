#include "catalog/frameworks.hpp"

#include "support/lists.hpp"
#include "support/text.hpp"

namespace cuload::impl {
namespace {

constexpr std::string_view paddle_version_files[] = {"paddle/version/__init__.py",
                                                     "paddle/version.py"};
constexpr std::string_view paddle_cores[] = {
    "paddle/base/libpaddle.so", "paddle/fluid/libpaddle.so", "paddle/fluid/core_avx.so",
    "paddle/fluid/core_noavx.so"};
constexpr FrameworkNeed paddle_2_needs[] = {
    {"cublas", "FLAGS_cuda_dir"},         {"cudnn", "FLAGS_cudnn_dir"},
    {"cublaslt", "FLAGS_cuda_dir", true}, {"curand", "FLAGS_cuda_dir", true},
    {"cusolver", "FLAGS_cuda_dir", true}, {"cusparse", "FLAGS_cuda_dir", true},
    {"cufft", "FLAGS_cuda_dir", true},
};

constexpr Framework frameworks[] = {
    {.name = "paddle",
     .title = "Paddle",
     .before = {3},
     .gpu_package = "paddlepaddle-gpu",
     .cpu_package = "paddlepaddle",
     .last_gpu_release_on_pypi = {2, 6, 2},
     .version_files = paddle_version_files,
     .version_key = "full_version",
     .cuda_key = "cuda_version",
     .cudnn_key = "cudnn_version",
     .cores = paddle_cores,
     .needs = paddle_2_needs,
     .fallback_folder = "/usr/local/cuda/lib64",
     .cpu_flag = "avx",
     .cpu_flag_since = {2, 5}},
};

}  // namespace

std::span<const Framework> all_frameworks() { return frameworks; }

const Framework* find_framework(std::string_view name) {
  const std::string wanted = lower(trim(name));
  return first_where(frameworks, [&](const Framework& row) {
    return wanted == row.name || wanted == row.gpu_package || wanted == row.cpu_package;
  });
}

}  // namespace cuload::impl
