// NVIDIA's real DLLs. These are hidden, and run by scripts/test-windows wheels.
#include "catch.hpp"
#include "support.hpp"

using namespace cuload::testing;

namespace {

Environment activating(const std::string& release) {
  const std::string venv = current_variable("NVIDIA_WHEELS") + "/" + release;
  return {{"VIRTUAL_ENV", with_backslashes(venv)}, {"CUDA_HOME", ""}};
}

}  // namespace

TEST_CASE("run_check reads and opens the real DLLs", "[.wheels]") {
  const auto [release, cublas, cudnn] = GENERATE(table<std::string, std::string, std::string>(
      {{"cuda12", "12.9.2", "8.9.7"}, {"cuda13", "13.11.0", "9.29.0"}}));
  const std::string level = GENERATE("files", "load");
  const Ran report =
      run({built("bin/run_check.exe"), "--gpus", "0", "--level", level}, activating(release));
  CHECK_SAYS(report.output, "cuBLAS    " + cublas);
  CHECK_SAYS(report.output, "cuDNN     " + cudnn);
  CHECK(report.exit_code == 0);
}

TEST_CASE("both kinds of bindings reach the real cuDNN", "[.wheels]") {
  const Strings command{built("bin/bound.exe"), "cudnn"};
  CHECK_SAYS(run(command, activating("cuda13")).output, "cuDNN 92900 and 92900");
  CHECK_SAYS(run(command, activating("cuda12")).output, "[wrong-major-version]");
}
