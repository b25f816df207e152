#include "catalog/libraries.hpp"
#include "catch.hpp"
#include "stack.hpp"

using namespace cuload::testing;

TEST_CASE("TensorRT's file names") {
  const Library& tensorrt = *find_library("tensorrt");
  CHECK(file_names(tensorrt, {11, 8}) == Strings{"libnvinfer.so.10", "libnvinfer.so.8"});
  CHECK(file_names(tensorrt, {11, 8}, -1, windows_platform) ==
        Strings{"nvinfer_10.dll", "nvinfer.dll"});
}

TEST_CASE("TensorRT is found under TENSORRT_ROOT, and asked for its version") {
  Stack stack;
  stack.environment.erase("CULOAD_TENSORRT_DIR");
  stack.environment["TENSORRT_ROOT"] = stack.at("trt");
  stack.copy("trt/lib/libnvinfer.so.10",
             build({"libnvinfer.so.10", "int getInferLibVersion(void) { return 100301; }"}));
  const auto report_for = [&](const char* need) {
    return stack.report({"--need", need, "--cuda", "12", "--gpus", "0", "--level", "load"});
  };
  const auto found = report_for("tensorrt=10")["libraries"].at(0);
  CHECK(found["version"] == "10.3.1");
  CHECK(found["found_via"] == "TENSORRT_ROOT");
  CHECK(codes_of(report_for("tensorrt=10.5")) == "version-too-old");
  CHECK(codes_of(report_for("tensorrt=8")) == "wrong-major-version");
}

TEST_CASE("a major past the tables is named as the newest is") {
  const Library& tensorrt = *find_library("tensorrt");
  CHECK(file_names(tensorrt, {13}, 99) == Strings{"libnvinfer.so.99"});
  CHECK(file_names(tensorrt, {13}, 99, windows_platform) == Strings{"nvinfer_99.dll"});
  CHECK(file_names(tensorrt, {13}, 8).empty());
}
