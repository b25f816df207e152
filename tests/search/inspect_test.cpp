#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("version-too-old holds a stated minor, and only warns of the headers' one") {
  World world;
  world.target = stated_target({"cudnn=9.10"}, "12");
  CHECK(world.codes().empty());
  world.target = stated_target({"cudnn=9.11"}, "12");
  CHECK(world.codes(Severity::error) == "version-too-old");
  world.target = stated_target({"cudnn=9"}, "12");
  world.target.needs.front().built_against = {9, 10, 7};
  CHECK(world.codes().empty());
  world.target.needs.front().built_against = {9, 12, 0};
  CHECK(world.codes() == "version-too-old");
  CHECK(world.report().status == Status::warn);
}

TEST_CASE("built-for-other-cuda replaces the wheel with the right flavour") {
  World world;
  world.put_cudnn_wheel({9, 10, 2}, 12);
  CHECK(world.codes().empty());
  world.remove(venv_site);
  world.put_cudnn_wheel({9, 20, 0}, 13);
  CHECK(world.codes() == "built-for-other-cuda");
  CHECK_SAYS(world.text_report(),
             "pip install 'nvidia-cudnn-cu12>=9,<10' && /home/user/venv/bin/python -m pip "
             "uninstall -y nvidia-cudnn-cu13 && ");
}

TEST_CASE("file-corrupt says what is wrong with the file") {
  World world;
  if (GENERATE(false, true)) world.target = stated_target({}, "12");
  const std::string path = toolkit_folder + "/libcudnn.so.9";
  const std::string whole = world.read(path);
  const auto expect = [&](const char* words) {
    CHECK(world.codes() == "file-corrupt");
    CHECK_SAYS(world.report().findings.front().summary, words);
  };
  world.write(path, "");
  expect("is empty");
  world.write(path, whole.substr(0, 5000));
  expect("is cut short");
  world.write(path, whole.substr(0, 5000) + std::string(whole.size() - 5000, '\0'));
  expect("ends in zeros");
  world.write(path, "version https://git-lfs.github.com/spec/v1\n");
  expect("Git LFS pointer");
  world.link(path, "libcudnn.so.9.1");
  expect("which is not there");
  world.link(path, "libcudnn.so.9");
  expect("leads back to itself");
  world.pipe(path);
  expect("is a pipe");
  world.folder(path);
  expect("is a folder");
}

TEST_CASE("wrong-architecture") {
  World world;
  std::string image = world.read(toolkit_folder + "/libcudnn.so.9");
  image[18] = 21;
  world.write(toolkit_folder + "/libcudnn.so.9", image);
  CHECK(world.codes() == "wrong-architecture");
  CHECK_SAYS(world.text_report(), "PowerPC 64");
}

TEST_CASE("wrong-library-under-name, also for another major") {
  World world;
  world.remove_matching(toolkit_folder, "libcudnn");
  world.put_cudnn("/opt/old", {8, 9, 7}, 12);
  world.link(toolkit_folder + "/libcudnn.so.9",
             GENERATE(as<std::string>(), "/opt/old/libcudnn.so.8", "libcudart.so.12"));
  CHECK(world.codes() == "wrong-library-under-name");
  CHECK_SAYS(world.text_report(), "rm /usr/local/cuda/lib64/libcudnn.so.9 && ");
}

TEST_CASE("untrusted-folder spares a folder that the user names") {
  World world;
  world.target = stated_target({}, "12");
  world.set_mode(toolkit_folder, 0777);
  CHECK_SAYS(world.codes(), "untrusted-folder");
  world.environment[GENERATE("CUDA_HOME", "CONDA_PREFIX")] = "/usr/local/cuda";
  CHECK(world.codes().empty());
}

TEST_CASE("untrusted-folder also covers the folders above, and a part that is a link") {
  World world;
  world.target = stated_target({}, "12");
  const auto fix = [&] { return world.report().findings.front().fixes.front().command; };
  SECTION("a folder above") {
    world.set_mode("/usr/local", 0777);
    CHECK_SAYS(world.codes(), "untrusted-folder");
    CHECK_SAYS(fix(), "chmod o-w /usr/local");
    world.set_mode("/usr/local", 01777);
    CHECK(world.codes().empty());
  }
  SECTION("the root, which holds the C library too") {
    world.set_mode("", 0777);
    CHECK(world.codes().empty());
  }
  SECTION("a part, or a library of the same install") {
    const std::string name = GENERATE("/libcudnn_ops.so.9", "/libcublasLt.so.12");
    world.copy("/tmp" + name, world.at(toolkit_folder + name));
    world.link(toolkit_folder + name, "/tmp" + name);
    world.set_mode("/tmp", 01777);
    CHECK(world.codes() == "untrusted-folder");
    CHECK_OMITS(world.text_report(), "chmod");
  }
}
