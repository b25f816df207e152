// Which of a package's builds can run here.
#include <cuload/cuload.h>

#include <cuload/cuload.hpp>

#include "catch.hpp"
#include "stack.hpp"
#include "system/modules.hpp"

using namespace cuload::testing;

namespace {

/// The stand-in reads its settings once, so each machine is a test of its own.
void check_verdicts(const char* stand_in, const std::string& expected) {
  Stack stack;
  stack.copy("lib/libcudart.so.13", built("stand_ins/libcudart.so.13"));
  stack.environment["STAND_IN"] = stand_in;
  stack.enter();
  Strings verdicts;
  for (const auto& [cuda, usable, finding] :
       cuload::check_cudas({"13", "12", "11"}, {{"cudart"}})) {
    verdicts.push_back(text("{} {}", cuda.str(), usable ? "runs" : finding.code));
  }
  CHECK_SAYS(join(verdicts, ", "), expected + ", 11 ");
  CHECK_OMITS(verdicts.back(), "runs");
  for (const MappedModule& module : mapped_modules()) CHECK_OMITS(module.path, "libcudart");
}

}  // namespace

TEST_CASE("each CUDA that is installed can run on a new driver, and none is loaded to tell") {
  check_verdicts("cuda=13000", "13 runs, 12 runs");
}

TEST_CASE("an older driver leaves the older CUDA") {
  check_verdicts("cuda=12090", "13 driver-too-old, 12 runs");
}

TEST_CASE("a GPU that the newer CUDA has dropped leaves the older") {
  check_verdicts("cuda=13000 gpus=6.1", "13 gpu-unsupported, 12 runs");
}

TEST_CASE(
    "from C, the version is the first CUDA that can run, and the text says why others cannot") {
  Stack stack;
  stack.environment["STAND_IN"] = "cuda=12090";
  stack.enter();
  cuload_result* result = cuload_check_cudas("cudart,cublas", "13, 12", 1, 0);
  CHECK(cuload_result_status(result) == CULOAD_OK);
  CHECK(std::string(cuload_result_version(result)) == "12");
  CHECK_SAYS(cuload_result_message(result), "CUDA 13 cannot run here [driver-too-old]: ");
  const auto choices = nlohmann::json::parse(cuload_result_json(result));
  CHECK(choices.at(0).at("finding").at("code") == "driver-too-old");
  CHECK(choices.at(1).at("usable") == true);
  cuload_result_free(result);

  for (const auto& [cudas, status] :
       {std::pair{"13", CULOAD_BROKEN}, {"", CULOAD_INVALID}, {"twelve", CULOAD_INVALID}}) {
    result = cuload_check_cudas("cudart", cudas, 1, 0);
    CHECK(cuload_result_status(result) == status);
    cuload_result_free(result);
  }
  CHECK_THROWS_AS(cuload::check_cudas({"12", ""}), std::invalid_argument);
}
