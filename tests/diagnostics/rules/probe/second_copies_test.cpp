#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("a second copy that turns up in the process is reported") {
  World world;
  world.observed.mapped = {toolkit_folder + "/libcudnn_graph.so.9",
                           world.system_folder + "/libz.so.1"};
  CHECK(world.codes(Severity::note).empty());
  world.put_cudnn("/opt/other", {9, 12, 0});
  world.observed.mapped.emplace_back("/opt/other/libcudnn_graph.so.9");
  CHECK(world.codes() == "mixed-versions");
}
