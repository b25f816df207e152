#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("every folder of stubs leaves the path") {
  World world;
  world.observed = {};
  for (const char* folder : {"/a/stubs", "/b/stubs"}) world.put(folder, {"libcuda.so.1"});
  world.environment["LD_LIBRARY_PATH"] = "/a/stubs:/keep:/b/stubs";
  CHECK(world.report().findings.front().fixes.front().command == "export LD_LIBRARY_PATH=/keep");
}

TEST_CASE("stub-library") {
  World world;
  world.observed = {};
  world.environment["LD_LIBRARY_PATH"] = "/opt/link";
  SECTION("of the driver") { world.put("/opt/link", {"libcuda.so.1"}); }
  SECTION("of cuBLAS") {
    world.put("/opt/link",
              {"libcublas.so.12",
               "const char notice[] = \"You are running using the stub version of cublas\";"});
  }
  CHECK(world.codes() == "stub-library");
  CHECK(world.status_when_fixed() == Status::pass);
}
