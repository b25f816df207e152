#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("library-not-installed gives the owning manager's command, with the CUDA pinned") {
  World world;
  world.remove_matching(toolkit_folder, "libcudnn");
  std::string command = "sudo apt-get install libcudnn9-cuda-12";
  SECTION("apt") {}
  SECTION("apt, where the CUDA is in the package's version") {
    world.target = stated_target({"cudart,cudnn=8"}, "12");
    command = "sudo apt-get install 'libcudnn8=*+cuda12.?'";
  }
  SECTION("dnf") {
    world.write("/etc/os-release", "ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\n");
    command = "sudo dnf install libcudnn9-cuda-12";
  }
  SECTION("pip") {
    world.record_wheel("numpy", "2.0", "numpy");
    command =
        "/home/user/venv/bin/python -m pip install 'nvidia-cudnn-cu12>=9,<10' && export "
        "LD_LIBRARY_PATH=\"" +
        venv_site + "/nvidia/cudnn/lib";
  }
  SECTION("uv") {
    world.record_wheel("numpy", "2.0", "numpy");
    world.write("/home/user/venv/pyvenv.cfg", "home = /usr/bin\nuv = 0.9.1\n");
    command = "uv pip install --python /home/user/venv/bin/python 'nvidia-cudnn-cu12>=9,<10'";
  }
  SECTION("conda") {
    world.folder(conda_prefix + "/conda-meta");
    world.environment["CONDA_PREFIX"] = conda_prefix;
    command = "conda install -c conda-forge 'cudnn>=9,<10' cuda-version=12 && export";
  }
  SECTION("an old GPU") {
    world.put_gpus("575.57.08", {6, 1});
    world.record_wheel("numpy", "2.0", "numpy");
    command = "'nvidia-cudnn-cu12>=9,<9.11'";
  }
  CHECK(world.codes() == "library-not-installed");
  CHECK_SAYS(world.report().findings.front().fixes.front().command, command);
}

TEST_CASE("libraries that are all missing share one finding, and CUDA 13's wheels have no suffix") {
  World world;
  world.put_gpus("580.95.05", {8, 6});
  world.put_driver(world.system_folder, "580.95.05");
  world.remove(toolkit_folder);
  world.record_wheel("numpy", "2.0", "numpy");
  world.target = stated_target({}, "13");
  CHECK(world.codes() == "library-not-installed");
  CHECK_SAYS(world.text_report(),
             "'nvidia-cuda-runtime>=13,<14' 'nvidia-cublas>=13,<14' 'nvidia-cudnn-cu13>=9,<10'");
}
