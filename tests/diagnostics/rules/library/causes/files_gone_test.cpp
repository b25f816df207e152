#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("package-files-missing reads pip's, conda's and dpkg's records") {
  World world;
  std::string command;
  SECTION("pip") {
    world.remove_matching(world.put_cudnn_wheel(), "lib");
    command = "pip install --force-reinstall --no-deps nvidia-cudnn-cu12==9.10.2.21";
  }
  SECTION("conda") {
    world.environment["CONDA_PREFIX"] = conda_prefix;
    world.write(conda_prefix + "/conda-meta/libcudnn-9.10.2.21-h0_0.json",
                R"({"depends": ["x"], "files": ["lib/libcudnn.so.9"]})");
    command = "conda install --force-reinstall -c conda-forge libcudnn=9.10.2.21";
  }
  SECTION("dpkg") {
    world.write("/var/lib/dpkg/info/libcudnn9-cuda-12:amd64.list",
                "/usr\n" + world.system_folder + "/libcudnn.so.9\n");
    command = "sudo apt-get install --reinstall libcudnn9-cuda-12";
  }
  world.remove_matching(toolkit_folder, "libcudnn");
  CHECK(world.codes() == "package-files-missing");
  CHECK_SAYS(world.text_report(), command);
}
