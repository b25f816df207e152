#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("known-bad-release fires only where the defect matters") {
  World world;
  SECTION("cuDNN 9.10.0") { world.put_cudnn(toolkit_folder, {9, 10, 0}); }
  SECTION("an older cuDNN with cuBLAS 12.9 on several GPUs") {
    world.put_cudnn(toolkit_folder, {9, 8, 0});
    CHECK(world.codes().empty());
    world.put_gpus("575.57.08", {8, 6}, 2);
  }
  SECTION("cuBLAS 12.9 on compute capability 10.0") {
    world.put_gpus("575.57.08", {12, 0});
    CHECK(world.codes().empty());
    world.put_gpus("575.57.08", {10, 0});
  }
  CHECK(world.codes() == "known-bad-release");
  CHECK_SAYS(world.text_report(), "jax_plugins/cuda/__init__.py");
}
