#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("a healthy machine passes with no finding, under each loader") {
  World world;
  const bool own = GENERATE(false, true);
  if (own) world.target = stated_target({}, "12");
  const Report report = world.report();
  CHECK(report.status == Status::pass);
  CHECK(report.findings.empty());
  REQUIRE(report.libraries.size() == 3);
  CHECK(report.libraries[2].version.str() == "9.10.2");
  CHECK(report.driver.version.str() == "575.57.08");
  CHECK_SAYS(to_text(report),
             "device: 0, GPU Compute Capability: 8.6, Driver API Version: 12.9, Runtime API "
             "Version: 12.9");
}

TEST_CASE("clutter that the target never meets raises no alarm") {
  World world;
  world.put_toolkit("/usr/local/cuda-11.8/lib64", {11, 8});
  world.put_cudnn("/opt/other/lib", {9, 20, 0}, 13);
  std::string image = world.read(world.system_folder + "/libcuda.so.1");
  image[4] = 1;
  world.write("/usr/lib32/libcuda.so.1", image);
  world.link("/home/user/old/libcudnn.so.9", "gone");
  world.environment["LD_LIBRARY_PATH"] = "/no/such/folder::/usr/lib32:/home/user/old";
  CHECK(world.codes(Severity::note).empty());
}

TEST_CASE("independent faults are all listed, and their commands work in a row") {
  World world;
  world.move_cudnn_home();
  world.put("/opt/stubs", {"libcuda.so.1"});
  world.environment["LD_LIBRARY_PATH"] = "/opt/stubs";
  world.environment["CUDA_VISIBLE_DEVICES"] = "";
  world.observed = {};
  world.expect_cured("devices-hidden stub-library library-not-on-search-path");
}

TEST_CASE("a fault that the first one hid is found too") {
  World world;
  world.move_cudnn_home();
  world.remove(world.system_folder + "/libz.so.1");
  CHECK(world.codes() == "library-not-on-search-path dependency-missing");
}

TEST_CASE("a program with nothing of CUDA's in it is not called healthy") {
  World world;
  world.put_program({});
  CHECK(world.report().status == Status::incomplete);
}

TEST_CASE("in a process") {
  World world;
  world.target = stated_target({"cudnn"}, "12");
  world.process = ProcessFacts{"/opt/app/app", "/opt/app/app", {}, {}};
  world.loader_path_at_start = "";
  const auto cause = [&] {
    return explain_failed_load(world.machine(), world.target, *find_library("cudnn")).code;
  };
  CHECK(cause().empty());

  SECTION("a library that links to the driver fails for the driver's reason") {
    world.put(toolkit_folder, {"libcudnn.so.9", "", {"libcuda.so.1"}});
    world.remove_gpus();
    world.remove_matching(world.system_folder, "libcuda");
    CHECK(cause() == "no-gpu");
  }
  SECTION("variable-set-after-start") {
    world.remove(world.system_folder + "/libz.so.1");
    world.put("/data/zlib", {"libz.so.1"});
    world.environment["LD_LIBRARY_PATH"] = "/data/zlib";
    CHECK(cause() == "variable-set-after-start");
    world.loader_path_at_start = "/data/zlib";
    CHECK(cause().empty());
  }
  SECTION("other-copy-already-loaded") {
    world.put_cudnn("/opt/same", {9, 10, 2}, 12);
    world.put_cudnn("/opt/other", {9, 20, 0}, 13);
    world.process->mapped = {{"/opt/same/libcudnn.so.9", "libcudnn.so.9"}};
    CHECK(cause().empty());
    world.process->directories["cudnn"] = toolkit_folder;
    CHECK(cause() == "other-copy-already-loaded");
    world.process->directories.clear();
    world.process->mapped = {{"/opt/other/libcudnn.so.9", "libcudnn.so.9"}};
    CHECK(cause() == "other-copy-already-loaded");
  }
}
