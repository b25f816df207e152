#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("driver-kernel-mismatch, unless the driver proves to work") {
  World world;
  world.put_driver(world.system_folder, "580.95.05");
  world.observed.driver_path = world.system_folder + "/libcuda.so.580.95.05";
  CHECK(world.codes().empty());
  world.driver_answers(803);
  CHECK(world.codes() == "driver-kernel-mismatch");
  CHECK_SAYS(world.text_report(),
             "is driver 580.95.05, but the running kernel module is 575.57.08");
  world.observed = {};
  world.level = Level::files;
  CHECK(world.codes() == "driver-kernel-mismatch");
}

TEST_CASE("the module's version is also read from /proc, past the compiler's") {
  World world;
  world.observed = {};
  world.level = Level::files;
  world.remove("/sys/module");
  world.write("/proc/driver/nvidia/version",
              "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  555.58.02  Release "
              "Build\nGCC version:  gcc version 14.2.1\n");
  CHECK_SAYS(world.text_report(), "kernel module is 555.58.02");
}

TEST_CASE("compat drivers") {
  World world;
  world.environment["LD_LIBRARY_PATH"] = "/usr/local/cuda/compat";
  world.put_driver("/usr/local/cuda/compat", "580.95.05");
  CHECK(world.codes().empty());
  std::string code = "compat-driver-unsupported";
  SECTION("on a GeForce") { world.put_gpus("575.57.08", {8, 6}, 1, "NVIDIA GeForce RTX 3090"); }
  SECTION("refused by the driver") {
    if (GENERATE(false, true)) world.target = stated_target({}, "12");
    world.driver_answers(804);
  }
  SECTION("older than the host's") {
    world.put_driver("/usr/local/cuda/compat", "570.124.06");
    code = "compat-driver-stale";
  }
  CHECK(world.codes() == code);
  CHECK(world.report().findings.front().fixes.front().command == "unset LD_LIBRARY_PATH");
}

TEST_CASE("status 804 without a compat driver is an upgrade without a reboot") {
  World world;
  world.put_driver(world.system_folder, GENERATE("575.64.03", "575.57.08"));
  world.driver_answers(804);
  CHECK(world.codes() == "driver-kernel-mismatch");
  CHECK(world.report().findings.front().fixes.front().command == "sudo reboot");
  CHECK_OMITS(world.text_report(), "compat");
}

TEST_CASE("a compat driver that a container's runtime has mounted into the system's folder") {
  World world;
  world.put_gpus("535.104.05", {8, 0});
  world.observed = {};
  world.level = Level::files;
  world.put_driver("/usr/local/cuda-12.9/compat", "575.57.08");
  CHECK(world.codes() == "driver-kernel-mismatch");
  world.write("/.dockerenv", "");
  CHECK(world.codes().empty());
  world.put_driver("/usr/local/cuda-12.9/compat", "570.124.06");
  CHECK(world.codes() == "driver-kernel-mismatch");
}

TEST_CASE("the number in the name of the driver's real file is not a major") {
  World world;
  const std::string file = world.system_folder + "/libcuda.so.575.57.08";
  SECTION("preloaded") { world.environment["LD_PRELOAD"] = file; }
  SECTION("loaded before a part of cuDNN that links to it") {
    world.put(toolkit_folder, {"libcudnn_engines_runtime_compiled.so.9", "", {"libcuda.so.1"}});
    world.target = stated_target({}, "12");
  }
  SECTION("in the process already") {
    world.process = ProcessFacts{"/opt/app/app", "/opt/app/app", {{file, "libcuda.so.1"}}, {}};
    world.target = stated_target({"cuda,cudart"}, "12");
  }
  CHECK(world.codes(Severity::note).empty());
}
