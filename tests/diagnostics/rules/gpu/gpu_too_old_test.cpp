#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("a GPU that CUDA has dropped gets the older build, never a newer driver") {
  World world;
  world.put_gpus("575.57.08", {6, 1});
  CHECK(world.codes().empty());
  world.put_toolkit(toolkit_folder, {13, 0});
  world.put_cudnn(toolkit_folder, {9, 20, 0}, 13);
  world.target = stated_target({}, "13");
  world.ldconfig();
  CHECK(world.codes() == "gpu-unsupported");
  CHECK_SAYS(world.text_report(), "Use a build for CUDA 12");
  CHECK_OMITS(world.text_report(), "Upgrade");
}

TEST_CASE("cuDNN's own limits") {
  World world;
  SECTION("9.11 dropped Volta") {
    world.put_gpus("575.57.08", {7, 0});
    CHECK(world.codes().empty());
    world.put_cudnn(toolkit_folder, {9, 12, 0}, 12, {cubin(75)});
    CHECK(world.codes(Severity::error) == "gpu-unsupported");
    world.put_cudnn(toolkit_folder, {9, 11, 0}, 12, {cubin(70)});
    CHECK(world.report().status == Status::warn);
  }
  SECTION("8 does not run on Blackwell, whatever PTX it has") {
    world.put_cudnn(toolkit_folder, {8, 9, 7}, 12, {cubin(86), ptx(90, {8, 0})});
    world.ldconfig();
    world.target = stated_target({"cudnn=8"}, "12");
    world.put_gpus("575.57.08", {8, 9});
    CHECK(world.codes().empty());
    world.put_gpus("575.57.08", {12, 0});
    CHECK(world.codes(Severity::error) == "gpu-unsupported");
  }
}

TEST_CASE("an old second GPU is only a warning while enough others work") {
  World world;
  world.put_gpus("575.57.08", {8, 6}, 2);
  world.observed.devices[1].capability = {3, 5};
  CHECK(world.report().status == Status::warn);
  world.target.gpus = 2;
  CHECK(world.report().status == Status::fail);
}
