#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("a library's embedded code decides for a new GPU") {
  World world;
  world.put_gpus("575.57.08", {12, 0});
  world.put_toolkit(toolkit_folder, {12, 9}, {cubin(90), cubin(120)});
  CHECK(world.codes().empty());
  world.put_toolkit(toolkit_folder, {12, 4}, {cubin(90), ptx(90, {8, 4})});
  CHECK(world.report().status == Status::warn);
  world.put_toolkit(toolkit_folder, {12, 4}, {cubin(90)});
  CHECK(world.codes(Severity::error) == "gpu-unsupported");
  CHECK_SAYS(world.text_report(), "CUDA 12.8 or newer");
}

TEST_CASE("the target's own code") {
  World world;
  const auto codes_with = [&](const std::vector<GpuCode>& code) {
    world.put_program({"", gpu_code_source(code), usual_needs});
    return world.codes();
  };
  CHECK(codes_with({cubin(80)}).empty());
  CHECK(codes_with({cubin(52), ptx(52, {8, 8})}).empty());
  CHECK(codes_with({cubin(90), ptx(90, {8, 8})}) == "gpu-unsupported");
  CHECK_SAYS(world.text_report(), "code=sm_86");
  CHECK(codes_with({cubin(75), ptx(75, {9, 0})}) == "ptx-too-new");
  CHECK_SAYS(world.text_report(), "580.65.06");
}

TEST_CASE("a program with the runtime linked in shows its CUDA by its PTX") {
  World world;
  world.put_program({"", gpu_code_source({cubin(86), ptx(86, {8, 4})})});
  CHECK(world.codes().empty());
  CHECK(world.report().cuda == Version{12, 4});
  world.put_program({"", gpu_code_source({cubin(86), ptx(86, {9, 0})})});
  CHECK(world.codes() == "driver-too-old");
}

TEST_CASE("Orin runs the desktop's cubins from CUDA 13 on") {
  World world;
  world.put_gpus("580.95.05", {8, 7});
  world.put_driver(world.system_folder, "580.95.05");
  world.put_toolkit(toolkit_folder, {12, 9}, {cubin(80)});
  CHECK(world.codes() == "gpu-unsupported");
  world.put_toolkit(toolkit_folder, {13, 0}, {cubin(80)});
  world.target = stated_target({"cublas"}, "13");
  world.ldconfig();
  CHECK(world.codes().empty());
}
