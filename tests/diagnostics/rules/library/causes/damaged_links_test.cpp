#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("a driver whose link is gone can be reached without root") {
  World world;
  world.observed = {};
  world.remove(world.system_folder + "/libcuda.so.1");
  const CheckResult result =
      diagnose(world.machine(), world.target, {.level = Level::files, .may_repair = false});
  CHECK(result.unfixed.empty());
  CHECK(result.change.all<MakeLink>().size() == 1);
}

TEST_CASE("links that an archive flattened or lost are made again") {
  World world;
  if (GENERATE(false, true)) {
    world.write(toolkit_folder + "/libcublas.so.12", "libcublas.so.12.9.1");
    world.write(toolkit_folder + "/libcublasLt.so.12", "libcublasLt.so.12.9.1");
  } else {
    world.remove(toolkit_folder + "/libcublas.so.12");
  }
  world.expect_cured("file-corrupt");
  CHECK_SAYS(world.text_report(),
             "ln -sf libcublas.so.12.9.1 /usr/local/cuda/lib64/libcublas.so.12");
}
