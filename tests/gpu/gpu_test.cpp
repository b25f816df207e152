// These need a real GPU, and skip without one.
#include <cuload/cuda.hpp>
#include <cuload/cudart.hpp>

#include "catch.hpp"
#include "stack.hpp"

using namespace cuload::testing;
using nlohmann::json;

namespace {

/// Asked of the driver directly, so that a fault in the checks cannot make these skip.
bool has_gpu() { return cuload::try_load("cuda") && cuload::cuInit(0) == CUDA_SUCCESS; }

json report_with(const Environment& changes) {
  Environment environment = current_environment();
  for (const auto& [name, value] : changes) environment[name] = value;
  return json::parse(run({built("bin/run_check"), "--format", "json"}, environment).output);
}

}  // namespace

TEST_CASE("run_check proves that the GPU computes") {
  if (!has_gpu()) SKIP_TEST("there is no GPU");
  const json report = report_with({});
  INFO(report.dump(1));
  CHECK((report["status"] == "pass" || report["status"] == "warn"));
  for (const json& device : report["devices"]) {
    CHECK_SAYS(device["verified"].dump(),
               R"("context","memory","kernel","runtime","cublas","cudnn")");
  }
}

TEST_CASE("a hidden GPU is named as that") {
  if (!has_gpu()) SKIP_TEST("there is no GPU");
  CHECK(report_with({{"CUDA_VISIBLE_DEVICES", ""}})["findings"].at(0)["code"] == "devices-hidden");
}

TEST_CASE("a full GPU is named as that") {
  if (!has_gpu()) SKIP_TEST("there is no GPU");
  std::vector<void*> blocks;
  for (size_t size = size_t{1} << 30; size >= size_t{1} << 22; size /= 2) {
    size_t free = 0;
    size_t total = 0;
    void* block = nullptr;
    while (cuload::cudaMemGetInfo(&free, &total) == cudaSuccess && free > size &&
           cuload::cudaMalloc(&block, size) == cudaSuccess) {
      blocks.push_back(block);
    }
  }
  const json report = report_with({});
  for (void* block : blocks) CULOAD_CHECK(cuload::cudaFree(block));
  CHECK_SAYS(codes_of(report), "gpu-busy");
  CHECK(report["status"] != "fail");
}

TEST_CASE("check agrees with the driver about the GPU") {
  if (!has_gpu()) SKIP_TEST("there is no GPU");
  cudaDeviceProp properties{};
  CULOAD_CHECK(cuload::cudaGetDeviceProperties(&properties, 0));
  CHECK(cuload::require().devices.at(0).compute_capability ==
        cuload::Version{properties.major, properties.minor});
}

TEST_CASE("the example computes on the GPU") {
  if (!has_gpu()) SKIP_TEST("there is no GPU");
  CHECK(run({built("examples/cpu_fallback")}, current_environment()).output == "32 on the GPU\n");
}

TEST_CASE("an unchanged CUDA program computes through DROP_IN, however cudart is first loaded") {
  const std::string program = built("tests/drop_in/kernels_drop_in");
  if (!has_gpu()) SKIP_TEST("there is no GPU");
  if (read_node(program).kind == NodeKind::missing) SKIP_TEST("there was no nvcc");
  Environment environment = current_environment();
  environment["FIRST_USE"] = GENERATE("", "try_load", "typed", "threads");
  const Ran ran = run({program}, environment);
  INFO(ran.errors);
  CHECK(ran.output == "results 21 8 20\n");
  CHECK(ran.exit_code == 0);
  CHECK(run({built("examples/saxpy")}, environment).output == "3 6 9\n");
}
