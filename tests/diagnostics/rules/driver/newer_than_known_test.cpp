#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("newer-than-known is a note") {
  World world;
  world.put_gpus("575.57.08", {14, 0});
  CHECK(world.codes(Severity::note) == "newer-than-known");
  CHECK(world.report().status == Status::pass);
}
