#include "catch.hpp"
#include "stack.hpp"

using namespace cuload::testing;

namespace {

/// Returns a function of each library that has joined the global scope. No tracer defines these.
std::string global_with(const std::string& preload) {
  Stack stack;
  stack.environment["LD_PRELOAD"] = preload;
  stack.environment["ASAN_OPTIONS"] = "verify_asan_link_order=0";
  const Ran ran = run({built("bin/global_scope"), "cuInit", "cublasLtGetProperty",
                       "cublasGetProperty", "ncclCommDestroy"},
                      stack.environment);
  CHECK(ran.exit_code == 0);
  return ran.output;
}

std::string tracer(const std::string& source) { return build({"libtracer.so", source}); }

}  // namespace

TEST_CASE("a preloaded library that has nothing to do with NVIDIA's leaves them local") {
  const std::string preload =
      GENERATE("", "/nowhere/libtcmalloc.so", "libm.so.6", "libstdc++.so.6 libm.so.6");
  CHECK(global_with(preload).empty());
}

TEST_CASE("only the library that a preloaded one wraps or calls joins the global scope") {
  // The stand-in for NCCL links to the driver, which comes with it.
  CHECK(global_with(tracer("int ncclGetVersion(int* version) { *version = 22705; return 0; }")) ==
        "cuInit ncclCommDestroy ");
  CHECK(global_with(
            "libm.so.6:" +
            tracer(
                "int cuDeviceGetCount(int*); int count(int* n) { return cuDeviceGetCount(n); }")) ==
        "cuInit ");

  std::string many;
  for (int index = 0; index < 6000; ++index) many += text("char name{} = 1;", index);
  CHECK(global_with(tracer(many)).empty());
  CHECK(global_with(tracer(many + "void ncclAllReduce(void) {}")) == "cuInit ncclCommDestroy ");
}
