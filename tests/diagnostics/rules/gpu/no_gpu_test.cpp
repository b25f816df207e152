#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("no-gpu comes first, whatever else is or is not installed") {
  World world;
  world.remove_gpus();
  SECTION("with a driver") { world.driver_answers(100); }
  SECTION("without") { world.uninstall_driver(); }
  SECTION("with the node that cuInit leaves behind") { world.write("/dev/nvidiactl", ""); }
  SECTION("with only NVIDIA's audio function") {
    world.write(first_gpu + "/vendor", "0x10de\n");
    world.write(first_gpu + "/class", "0x040300\n");
  }
  CHECK(world.codes() == "no-gpu");
  CHECK_OMITS(lower(world.text_report()), "upgrade");
  world.target.gpus = 0;
  world.observed = {};
  CHECK(world.report().status == Status::pass);
}

TEST_CASE("a driver that works is believed over a kernel that shows nothing") {
  const World world;
  for (const char* path : {"/sys", "/proc", "/dev"}) world.remove(path);
  CHECK(world.codes().empty());
}

TEST_CASE("a program that is built with the driver's header needs neither that CUDA nor a GPU") {
  World world;
  world.put_program({"", R"(__attribute__((used, section(".cuload")))
      static const char record[] = "cuda 13.0\0nvml 13.0";)"});
  world.put(world.system_folder, {"libnvidia-ml.so.1"}, "575.57.08");
  CHECK(world.report().loader == "cuload");
  CHECK(world.codes().empty());
  world.remove_gpus();
  world.uninstall_driver();
  world.remove_matching(world.system_folder, "libnvidia");
  CHECK(world.codes() == "no-gpu");
  world.target.gpus = 0;
  CHECK(world.report().status == Status::pass);
}
