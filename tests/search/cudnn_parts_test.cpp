#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("cuDNN 8 without its training parts fails only a program that trains") {
  World world;
  world.put_cudnn(toolkit_folder, {8, 9, 7});
  world.remove(toolkit_folder + "/libcudnn_cnn_train.so.8");
  world.ldconfig();
  world.put_program({.needs = {"libcudart.so.12", "libcudnn.so.8"}});
  CHECK(world.report().status == Status::warn);
  const Tiny trainer{
      "libcudnn.so.8", "void cudnnConvolutionBackwardFilter(void) {}", {}, {runpath("$ORIGIN")}};
  world.put(toolkit_folder, trainer);
  world.put_program({"",
                     "void cudnnConvolutionBackwardFilter(void); void f(void) { "
                     "cudnnConvolutionBackwardFilter(); }",
                     {"libcudart.so.12", build(trainer)}});
  CHECK(world.codes(Severity::error) == "sublibrary-missing");
}

TEST_CASE("sublibrary-missing lists every part once, and spares the optional ones") {
  World world;
  if (GENERATE(false, true)) world.target = stated_target({}, "12");
  world.remove(toolkit_folder + "/libcudnn_cnn.so.9");
  world.remove(toolkit_folder + "/libcudnn_heuristic.so.9");
  CHECK(world.codes() == "sublibrary-missing");
  CHECK_SAYS(world.text_report(), "libcudnn_cnn.so.9 and libcudnn_heuristic.so.9");
}

TEST_CASE("a lone link to cuDNN loses its parts, because $ORIGIN is the link's folder") {
  World world;
  world.move_cudnn_home();
  world.link("/usr/lib/libcudnn.so.9", home_cudnn + "/libcudnn.so.9");
  CHECK_SAYS(world.text_report(), "looks for its parts beside the link");
  world.expect_cured("sublibrary-missing");
}
