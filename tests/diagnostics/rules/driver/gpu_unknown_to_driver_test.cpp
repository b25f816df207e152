#include "catch.hpp"
#include "sources/assumed_gpu.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("an assumed driver must be of the assumed GPU's time") {
  World world;
  world.remove_gpus();
  world.uninstall_driver();
  const auto report_for = [&](const char* driver, const char* gpu) {
    const Machine machine = assuming(world.machine(), parse_assumptions({driver}, {gpu}).at(0), 1);
    return diagnose(machine, world.target, {.level = Level::files}).report;
  };
  CHECK(codes_in(report_for("575", "12.0")).empty());
  CHECK(codes_in(report_for("535", "12.0")) == "driver-too-old");
  CHECK_SAYS(to_text(report_for("535", "12.0")), "older than GPUs of compute capability 12.0");
  CHECK(codes_in(report_for("580", "7.0")).empty());
  CHECK(codes_in(report_for("590", "7.0")) == "gpu-unsupported");
  CHECK_SAYS(to_text(report_for("590", "7.0")), "newer than the last one for Volta GPUs");
}
