#include "plan/kept_variables.hpp"

#include "catch.hpp"
#include "plan/simulate.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("a kept change is what the plan did, and leaves a later shell its own entries") {
  World world;
  world.put_cudnn_wheel();
  world.environment["LD_LIBRARY_PATH"] = "/own:/stubs";
  world.environment["CUDA_HOME"] = "/wrong";
  Plan plan = dropping(world.machine(), "LD_LIBRARY_PATH", "/stubs");
  plan.extend(prepending(world.machine(), {"/a", "/b"}));
  plan.extend(setting("", "CUDA_HOME", {"/right"}));
  world.write(text("{}/{}", venv_site, kept_variables_file),
              join(lines_keeping(plan, world.machine()), "\n"));
  const auto started = [&](const char* name) {
    return simulate(kept_variables(world.machine()), world.machine()).variables.get(name);
  };
  CHECK(started("LD_LIBRARY_PATH") == "/a:/b:/own");
  CHECK(started("CUDA_HOME") == "/right");

  world.environment["LD_LIBRARY_PATH"] = "/stubs:/b:/later";
  world.environment["CUDA_HOME"] = "/chosen";
  CHECK(started("LD_LIBRARY_PATH") == "/a:/b:/later");
  CHECK(started("CUDA_HOME") == "/chosen");
}
