#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("a machine with only another CUDA gets one finding and one command") {
  World world;
  world.put_toolkit(toolkit_folder, {13, 0});
  world.put_cudnn(toolkit_folder, {9, 20, 0}, 13);
  world.ldconfig();
  CHECK(world.codes() == "wrong-major-version");
  CHECK_SAYS(world.text_report(), "install cuda-cudart-12-9 libcudnn9-cuda-12 libcublas-12-9");
}

TEST_CASE("wrong-major-version never advises a link") {
  World world;
  world.remove_matching(toolkit_folder, "libcudnn");
  world.put_cudnn(toolkit_folder, {8, 9, 7}, 12);
  CHECK(world.codes() == "wrong-major-version");
  CHECK_SAYS(world.text_report(),
             "cuDNN 9 for CUDA 12 is needed. Only cuDNN 8.9.7 for CUDA 12 is installed.");
  CHECK_OMITS(world.text_report(), "ln ");
}
