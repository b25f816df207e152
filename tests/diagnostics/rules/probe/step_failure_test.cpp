#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("a status of MPS has its name and its own remedy") {
  World world;
  world.driver_answers(805);
  CHECK(world.codes() == "call-failed");
  CHECK_SAYS(world.text_report(), "805 (CUDA_ERROR_MPS_CONNECTION_FAILED)");
  CHECK_SAYS(world.text_report(), "nvidia-cuda-mps-control");
}

TEST_CASE("what the system's loader refuses is named from its message") {
  World world;
  const auto code_for = [&](const std::string& message) {
    world.observed.failures = {{.kind = FailureKind::load_error,
                                .step = "load",
                                .library = "cublas",
                                .detail = toolkit_folder + "/libcublas.so.12: " + message}};
    return world.codes();
  };
  CHECK(code_for("failed to map segment from shared object") == "out-of-memory-at-load");
  CHECK(code_for("cannot enable executable stack as shared object requires: Invalid argument") ==
        "execstack-refused");
  CHECK(code_for("something new") == "call-failed");
  world.write("/proc/self/mounts", "/dev/a / ext4 rw 0 0\n/dev/b /usr/local ext4 rw,noexec 0 0\n");
  CHECK(code_for("failed to map segment from shared object") == "permission-denied");
}
