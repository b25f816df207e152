#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("conflicting-packages is a note until the files stop working") {
  World world;
  world.put_cudnn_wheel({9, 20, 0}, 13);
  world.put_cudnn_wheel({9, 10, 2}, 12);
  CHECK(world.codes().empty());
  CHECK(world.codes(Severity::note) == "conflicting-packages");
  world.put_cudnn_wheel({9, 20, 0}, 13);
  CHECK(world.codes() == "conflicting-packages");
  CHECK_SAYS(world.text_report(), "uninstall -y nvidia-cudnn-cu13 && ");
  CHECK_SAYS(world.text_report(), "--no-deps nvidia-cudnn-cu12==");
}
