#include "catch.hpp"
#include "support/paths.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("what is closed together is opened by one command") {
  World world;
  SECTION("a toolkit's folder") { world.set_mode("/usr/local/cuda", 0); }
  SECTION("cuDNN's files") {
    for (const char* name : {"/libcudnn.so.9", "/libcudnn_ops.so.9"}) {
      world.set_mode(toolkit_folder + name, 0);
    }
    const AsOrdinaryUser user;
    CHECK_SAYS(world.report().findings.front().fixes.front().command, "libcudnn_ops.so.9");
  }
  {
    const AsOrdinaryUser user;
    CHECK(world.codes() == "permission-denied");
  }
  world.set_mode("/usr/local/cuda", 0755);
}

TEST_CASE("permission-denied, for the file or its folder") {
  World world;
  world.move_cudnn_home();
  world.environment["LD_LIBRARY_PATH"] = home_cudnn;
  const std::string closed = GENERATE(home_cudnn + "/libcudnn.so.9", parent_of(home_cudnn));
  world.set_mode(closed, 0);
  {
    const AsOrdinaryUser user;
    CHECK(world.codes() == "permission-denied");
    CHECK_SAYS(world.report().findings.front().fixes.front().command, closed);
  }
  world.set_mode(closed, 0755);
  const AsOrdinaryUser user;
  CHECK(world.codes().empty());
}
