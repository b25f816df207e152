#include "catch.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"
#include "targets/all_copies.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

namespace {

Resolved resolved(const World& world, const char* library) {
  const Resolution resolution = resolve(world.machine(), stated_target({library}, "12"));
  return *resolution.find(*find_library(library));
}

}  // namespace

TEST_CASE("cuload searches in the documented order") {
  World world;
  world.remove_matching(toolkit_folder, "libcudnn");
  world.put_program({.flags = {runpath("$ORIGIN/lib")}});
  world.process = ProcessFacts{"/opt/app/app", "/opt/app/app", {}, {}};
  world.record_wheel("numpy", "2.0", "numpy");
  world.environment.insert({{"FLAGS_cudnn_dir", "/flag"},
                            {"FLAGS_cuda_dir", "/cuda-flag"},
                            {"LD_LIBRARY_PATH", "/path"},
                            {"CONDA_PREFIX", "/conda"},
                            {"CUDA_HOME", "/home"},
                            {"CUDNN_ROOT", "/root"}});
  const std::vector<std::pair<std::string, std::string>> order{
      {"/flag", "FLAGS_cudnn_dir"},
      {"/cuda-flag", "FLAGS_cuda_dir"},
      {"/path", "LD_LIBRARY_PATH"},
      {"/opt/app/lib", "RUNPATH"},
      {venv_site + "/nvidia/cudnn/lib", "pip"},
      {"/conda/lib", "conda"},
      {"/home/lib64", "CUDA_HOME"},
      {"/root/lib", "CUDNN_ROOT"},
      {"/cached", "ld.so.cache"},
      {"/usr/lib", "system"},
      {"/usr/local/cuda-12.10/lib64", "usual place"},
      {"/usr/local/cuda-12.9/lib64", "usual place"},
      {"/opt/cuda/lib64", "usual place"}};
  for (const auto& place : order) world.put_cudnn(place.first);
  world.put_cudnn(world.working_folder);
  world.ldconfig({"/cached", toolkit_folder});
  for (const auto& [folder, origin] : order) {
    const Resolved cudnn = resolved(world, "cudnn");
    CHECK(cudnn.path == folder + "/libcudnn.so.9");
    CHECK(cudnn.place.origin.label() == origin);
    world.remove_matching(folder, "libcudnn");
  }
  CHECK(resolved(world, "cudnn").path.empty());
}

TEST_CASE("an override is binding, however it is typed") {
  World world;
  world.put_cudnn("/home/user/my cudnn/lib");
  for (const char* typed :
       {"/home/user/my cudnn/lib", "/home/user/my cudnn/lib/", "/home/user/my cudnn",
        "~/my cudnn/lib", "\"$HOME/my cudnn/lib\"", " /home/user/my cudnn/lib\r",
        "/home/user/my\\ cudnn/lib", "my cudnn/lib", "/home/user/my cudnn/lib/libcudnn.so.9"}) {
    world.environment["CULOAD_CUDNN_DIR"] = typed;
    CHECK(resolved(world, "cudnn").path == "/home/user/my cudnn/lib/libcudnn.so.9");
  }
  world.environment["CULOAD_CUDNN_DIR"] = "/empty";
  CHECK(resolved(world, "cudnn").path.empty());
  world.environment["CULOAD_CUDNN_DIR"] = "";
  CHECK(resolved(world, "cudnn").place.origin.label() == "ld.so.cache");
}

TEST_CASE("each rejected copy keeps its reason") {
  World world;
  world.environment["LD_LIBRARY_PATH"] = "/a:/b:/c";
  world.pipe("/a/libcudnn.so.9");
  world.put_cudnn("/b", {9, 20, 0}, 13);
  world.put_cudnn("/c");
  world.remove("/c/libcudnn_ops.so.9");
  const Resolved cudnn = resolved(world, "cudnn");
  std::vector<FaultKind> faults;
  for (const Attempt& attempt : cudnn.attempts) {
    if (attempt.fault) faults.push_back(attempt.fault->kind);
  }
  CHECK(faults == std::vector{FaultKind::corrupt, FaultKind::other_cuda, FaultKind::part_missing});
  CHECK(parent_of(cudnn.path) == toolkit_folder);
}

TEST_CASE("dependencies and parts come from the same install, each before what needs it") {
  World world;
  world.put_toolkit("/conda/lib", {12, 4});
  world.put_cudnn("/conda/lib");
  world.link("/links/libcudnn.so.9", "/conda/lib/libcudnn.so.9");
  world.put("/path", {"libcublasLt.so.12"}, "12.1.3");
  world.environment["LD_LIBRARY_PATH"] = "/path:/links";
  const Strings files = resolved(world, "cudnn").files;
  CHECK_FALSE(
      any_where(files, [](const std::string& file) { return parent_of(file) != "/conda/lib"; }));
  CHECK(contains(files, "/conda/lib/libcublasLt.so.12.4.1"));
  REQUIRE(files.size() == 10);
  CHECK(file_name(files[2]) == "libcudnn_graph.so.9");
  CHECK(file_name(files.back()) == "libcudnn.so.9");
}

TEST_CASE("cuBLAS's override also holds for the cuBLASLt that cuDNN gets") {
  World world;
  world.put_toolkit("/mine", {12, 4});
  world.environment["CULOAD_CUBLAS_DIR"] = "/mine";
  CHECK(contains(resolved(world, "cudnn").files, "/mine/libcublasLt.so.12.4.1"));
}

TEST_CASE("libraries that need each other do not loop") {
  World world;
  world.put(toolkit_folder, {"libcublasLt.so.12", "", {"libcublas.so.12"}, {runpath("$ORIGIN")}},
            "12.9.1");
  CHECK(resolved(world, "cublas").files.size() == 2);
}

TEST_CASE("the default CUDA is the newest installed one that can run here") {
  World world;
  world.put_toolkit("/usr/local/cuda-11.8/lib64", {11, 8});
  world.put_toolkit("/usr/local/cuda-13.0/lib64", {13, 0});
  const auto chosen = [&](const char* needs) {
    return choose_cuda_widely(world.machine(), stated_target({needs}, "").needs).major;
  };
  CHECK(chosen("") == 12);
  world.put_gpus("580.95.05", {8, 6});
  CHECK(chosen("") == 13);
  CHECK(chosen("cudart,cudnn=8") == 12);
  CHECK(chosen("cudnn") == 12);
  world.put_gpus("580.95.05", {6, 1});
  CHECK(chosen("") == 12);
  world.put_gpus("470.82.01", {3, 7});
  CHECK(chosen("") == 11);
}

TEST_CASE("needs are read as users type them") {
  for (const char* typed : {"cudart,cudnn=9.2", "cuDNN==9.2, cudart", " cudart cudnn>=9.2\r\n",
                            "'cudart';\"cudnn = v9.2\"", "cudnn=9.2.x,cudart,cudnn=9,"}) {
    const Target target = stated_target({typed}, " v12.4.1 ");
    REQUIRE(target.needs.size() == 2);
    CHECK(target.needs[0].version == Version{12, 4});
    CHECK(target.needs[1].version == Version{9, 2});
  }
  CHECK(stated_target({"libcublas.so.11"}, "").cuda == Version{11});
  for (const char* typed :
       {"cudn", "cudnn=", "cudnn=nine", "cudnn=6", "cudnn=8,cudnn=9", "cuda=12", "cublas=11"}) {
    CHECK_THROWS_AS(stated_target({typed}, "12"), std::invalid_argument);
  }
  for (const char* typed : {"8", "twelve", "12,4", "120", "-12"}) {
    CHECK_THROWS_AS(parse_cuda(typed), std::invalid_argument);
  }
}

TEST_CASE("TensorRT's wheel is found, though it lies outside the folder nvidia") {
  World world;
  world.put(venv_site + "/tensorrt_libs", {"libnvinfer.so.10"});
  const std::string folder = world.record_wheel("tensorrt-cu12-libs", "10.3.0", "tensorrt_libs");
  CHECK(resolved(world, "tensorrt").path == folder + "/libnvinfer.so.10");
}

TEST_CASE("cuDNN loads without a driver, although one of its parts links to it") {
  World world;
  world.remove_gpus();
  world.remove_matching(world.system_folder, "libcuda");
  world.remove_matching(toolkit_folder, "libcudnn_engines_runtime_compiled");
  world.put(toolkit_folder, {"libcudnn_engines_runtime_compiled.so.9", "", {"libcuda.so.1"}},
            "9.10.2");
  world.ldconfig();
  CHECK_FALSE(resolved(world, "cudnn").files.empty());
  world.target.gpus = 0;
  CHECK(world.codes().empty());
}

TEST_CASE("NVRTC's builtins are found under a minor that its own file does not show") {
  World world;
  const std::string builtins = text("libnvrtc-builtins.so.12.{}", GENERATE(0, 9, 10));
  world.remove_matching(toolkit_folder, "libnvrtc");
  world.put(toolkit_folder, {"libnvrtc.so.12"});
  world.put(toolkit_folder, {builtins});
  CHECK(contains(resolved(world, "nvrtc").files, path_in(toolkit_folder, builtins)));
}
