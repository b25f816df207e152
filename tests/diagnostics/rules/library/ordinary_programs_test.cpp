#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("cuload's own loader gets past a shadowing copy, and warns for other programs") {
  World world;
  world.put_cudnn("/opt/cudnn/lib", {9, 20, 0}, 13);
  world.environment["LD_LIBRARY_PATH"] = "/opt/cudnn/lib";
  world.target = stated_target({}, "12");
  CHECK(world.codes() == "shadowed-by-other-copy");
  CHECK(world.report().status == Status::warn);
  CHECK(world.report().libraries.back().path == toolkit_folder + "/libcudnn.so.9");
}
