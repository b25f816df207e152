#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("path-timed-out is an error only where the loader looks") {
  World world;
  world.dead_folders = {"/mnt/dead"};
  CHECK(world.report().status == Status::warn);
  world.environment["LD_LIBRARY_PATH"] = "/mnt/dead";
  CHECK(world.codes(Severity::error) == "path-timed-out");
  CHECK(world.report().findings.front().fixes.front().command == "unset LD_LIBRARY_PATH");
}
