#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("uvm-unavailable waits for the driver to fail, since it makes the node on demand") {
  World world;
  world.remove("/dev/nvidia-uvm");
  CHECK(world.codes().empty());
  world.driver_answers(999);
  CHECK(world.codes() == "uvm-unavailable");
  CHECK_SAYS(world.text_report(), "nvidia-modprobe");
  world.remove("/dev");
  world.driver_answers(100);
  CHECK(world.codes() == "uvm-unavailable");
}
