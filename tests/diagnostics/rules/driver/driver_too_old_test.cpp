#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("driver-too-old compares majors, and a newer minor is a note") {
  World world;
  world.put_gpus("535.104.05", {8, 6});
  world.put_driver(world.system_folder, "535.104.05");
  CHECK(world.codes(Severity::note) == "runtime-newer-than-driver");
  CHECK(world.report().status == Status::pass);
  world.put_gpus("470.82.01", {8, 6});
  world.put_driver(world.system_folder, "470.82.01");
  CHECK(world.codes(Severity::note) == "driver-too-old");
  CHECK_SAYS(world.text_report(), "CUDA 12 needs driver 525.60.13 or newer");

  world.put_driver("/usr/local/cuda/compat", "575.57.08");
  CHECK_SAYS(world.report().findings.front().fixes.front().command, "/usr/local/cuda/compat");
  world.put_gpus("470.82.01", {8, 6}, 1, "NVIDIA GeForce RTX 3090");
  CHECK_OMITS(world.text_report(), "compat");
}
