#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("library-not-on-search-path is cured wherever the copy lies") {
  World world;
  const std::string folder = GENERATE(
      as<std::string>(), "/home/user/cudnn/lib", "/opt/it's \"a\" $(folder)/lib64",
      "/usr/local/cuda-12.4/lib64", "/home/user/miniconda3/envs/other/lib", "/opt/odd:name/lib",
      "/home/user/cuDNN", "/home/user/libs/cudnn-9.10/lib", "/opt/nvidia/cudnn/lib");
  world.move_cudnn_home(folder);
  world.expect_cured("library-not-on-search-path");
  CHECK_SAYS(world.report().findings.front().summary, folder);
}

TEST_CASE("a cache older than the install also offers ldconfig") {
  World world;
  world.move_cudnn_home("/srv/cudnn");
  world.write("/etc/ld.so.conf.d/cudnn.conf", "/srv/cudnn # ours\n");
  world.expect_cured("library-not-on-search-path");
  CHECK(world.report().findings.front().fixes.back().command == "sudo ldconfig");
}

TEST_CASE("variable-misnamed") {
  World world;
  world.move_cudnn_home("/data/cudnn");
  const char* name = GENERATE("LD_LIBRARY", "ld_library_path", "LIBRARY_PATH", "DYLD_LIBRARY_PATH",
                              "PATH", "LD_LIBARY_PATH");
  world.environment[name] = "/usr/bin:/data/cudnn";
  world.expect_cured("variable-misnamed");
  CHECK_SAYS(world.report().findings.front().summary, name);
}

TEST_CASE("search-path-entry-malformed") {
  World world;
  world.move_cudnn_home();
  world.working_folder = "/tmp";
  world.environment["LD_LIBRARY_PATH"] = GENERATE(
      as<std::string>(), "/home/user/cudnn/lib/libcudnn.so.9", "~/cudnn/lib", "$HOME/cudnn/lib",
      "${HOME}/cudnn/lib", "\"/home/user/cudnn/lib\"", " /home/user/cudnn/lib",
      "/home/user/cudnn/lib\r", "/home/user/cudnn", "/home/user/cudnn/lib64",
      "/home/user/cudnn/lib/*", "/home/user/*/lib", "/opt/x /home/user/cudnn/lib",
      "/opt/x,/home/user/cudnn/lib", "home/user/cudnn/lib", "cudnn/lib", "\\home\\user\\cudnn\\lib",
      "LD_LIBRARY_PATH=/home/user/cudnn/lib", "/home/user/cudnn/include");
  world.expect_cured("search-path-entry-malformed");
}

TEST_CASE("a malformed entry keeps every folder that it was meant to name") {
  World world;
  world.move_cudnn_home();
  world.put("/data/b", {"libhelper.so"});
  world.put_program({.needs = {"libcudart.so.12", "libcudnn.so.9", "libhelper.so"}});
  world.environment["LD_LIBRARY_PATH"] =
      GENERATE(as<std::string>(), "/home/user/cudnn/lib,/data/b", "/home/user/cudnn/lib /data/b",
               "/home/user/cudnn/lib/data/b", "\"/home/user/cudnn/lib:/data/b\"");
  world.expect_cured("search-path-entry-malformed");
  const Fix fix = world.report().findings.front().fixes.front();
  CHECK(fix.command == "export LD_LIBRARY_PATH=/home/user/cudnn/lib:/data/b");
  CHECK(fix.permanent.empty());
}

TEST_CASE("a malformed entry is the cause even where the loader then meets another copy") {
  World world;
  world.put_cudnn(home_cudnn);
  world.put_cudnn(toolkit_folder, {9, 20, 0}, 13);
  world.environment["LD_LIBRARY_PATH"] = "~/cudnn/lib";
  world.expect_cured("search-path-entry-malformed");
  CHECK_SAYS(world.text_report(), "that the shell did not expand");
}

TEST_CASE("entries that do reach the library are not called malformed") {
  World world;
  world.move_cudnn_home();
  world.environment["LD_LIBRARY_PATH"] =
      GENERATE(as<std::string>(), "/home/user/cudnn/lib/", "/x;/home/user/cudnn/lib", "cudnn/lib",
               "$ORIGIN/../../home/user/cudnn/lib");
  CHECK(world.codes(Severity::note).empty());
}
