#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("a driver without its PTX compiler is a warning") {
  const World world;
  world.remove_matching(world.system_folder, "libnvidia-ptxjit");
  CHECK(world.codes() == "driver-incomplete");
  CHECK(world.report().status == Status::warn);
}
