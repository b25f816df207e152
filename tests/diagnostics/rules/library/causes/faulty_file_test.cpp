#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("shadowed-by-other-copy is cured by removing or preceding the entry at fault") {
  World world;
  world.put_cudnn("/opt/cudnn/lib", {9, 20, 0}, 13);
  world.environment["LD_LIBRARY_PATH"] = "/opt/cudnn/lib:/opt/keep";
  SECTION("removing") {
    CHECK(world.report().findings.front().fixes.front().command ==
          "export LD_LIBRARY_PATH=/opt/keep");
  }
  SECTION("preceding, where the program needs something else there") {
    world.put("/opt/cudnn/lib", {"libhelper.so"});
    world.put_program({.needs = {"libcudart.so.12", "libcudnn.so.9", "libhelper.so"}});
    CHECK_SAYS(world.report().findings.front().fixes.front().command, toolkit_folder);
  }
  SECTION("preloading, where an RPATH leads there") {
    world.put_program({.needs = usual_needs, .flags = {rpath("/opt/cudnn/lib")}});
    CHECK_SAYS(world.report().findings.front().fixes.front().command, "LD_PRELOAD");
  }
  world.expect_cured("shadowed-by-other-copy");
}
