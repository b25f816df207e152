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

TEST_CASE("a driver that is newer than the tables is not too old for a CUDA that is too") {
  for (const auto& [driver, is_too_old] : {std::pair{"990.10.01", false}, {"580.95.05", true}}) {
    World world;
    world.put_gpus(driver, {9, 0});
    world.uninstall_driver();
    world.put_driver(world.system_folder, driver);
    world.observed = {};
    world.level = Level::files;
    world.target = {StatedNeeds{}, {40}};
    CHECK(has_text(world.codes(), "driver-too-old") == is_too_old);
  }
}
