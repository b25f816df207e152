#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("Blackwell is told of the open kernel module, and never of the proprietary one") {
  World world;
  world.put_gpus("570.195.03", {12, 0});
  world.put_driver(world.system_folder, "570.195.03");
  std::string code = "driver-too-old";
  SECTION("to upgrade") {
    world.put_program({"", gpu_code_source({cubin(120), ptx(120, {9, 0})})});
  }
  SECTION("to install") {
    world.write(first_gpu + "/device", "0x2b85\n");
    world.unload_module();
    world.uninstall_driver();
    code = "driver-not-installed";
  }
  SECTION("to replace the proprietary one") {
    world.write(first_gpu + "/device", "0x2b85\n");
    world.write("/proc/driver/nvidia/version",
                "NVRM version: NVIDIA UNIX x86_64 Kernel Module  570.195.03  Sat Sep 20\n");
    world.driver_answers(100);
    code = "kernel-module-not-loaded";
  }
  CHECK(world.codes() == code);
  CHECK(world.report().findings.front().fixes.back().command ==
        "sudo apt-get install nvidia-driver-580-open");
}
