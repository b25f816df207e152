#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("devices-hidden follows the driver's reading of the variable") {
  World world;
  world.put_gpus("575.57.08", {8, 6}, 2);
  world.observed = {};
  world.level = Level::files;
  const auto codes_with = [&](const char* value) {
    world.environment["CUDA_VISIBLE_DEVICES"] = value;
    return world.codes();
  };
  for (const char* value :
       {"", "-1", "2", "all", "none", "0,0", "\"0\"", "GPU-ff", "GPU-", "2,0"}) {
    CHECK(codes_with(value) == "devices-hidden");
  }
  for (const char* value : {"0", "1,0", " 1", "0,7", "GPU-11", "1gpu", "MIG-1234"}) {
    CHECK(codes_with(value).empty());
  }
  world.target.gpus = 2;
  CHECK(codes_with("1") == "devices-hidden");
  world.environment["SLURM_JOB_ID"] = "7";
  CHECK_OMITS(world.text_report(), "unset");
}

TEST_CASE("too-few-gpus") {
  World world;
  world.put_gpus("575.57.08", {8, 6}, 2);
  world.target.gpus = 2;
  CHECK(world.codes().empty());
  world.target.gpus = 3;
  CHECK(world.codes() == "too-few-gpus");
}
