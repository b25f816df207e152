#include "targets/packages/markers.hpp"

#include "catalog/statuses.hpp"
#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("a marker is evaluated, and not searched for the name of a system") {
  World world;
  world.record_wheel("any", "1.0", "any");
  const Machine machine = world.machine();
  const auto holds = [&](const char* marker, const char* extra = "") {
    return marker_holds(machine, marker, extra);
  };
  CHECK(holds(""));
  CHECK(holds(R"(platform_system != "Windows")"));
  CHECK_FALSE(holds("sys_platform != 'linux'"));
  CHECK_FALSE(holds("sys_platform == 'darwin'"));
  CHECK_FALSE(holds("sys_platform == 'linux' and platform_machine == 'riscv64'"));
  CHECK(holds("(sys_platform=='win32' or sys_platform=='linux') and python_version>='3.9'"));
  CHECK(holds("os_name == 'nt' and python_version < '3' or 'inu' in sys_platform"));
  CHECK_FALSE(holds("python_version < '3.11'"));
  CHECK_FALSE(holds("sys_platform not in 'linux darwin'"));
  CHECK_FALSE(holds("extra == 'and_cuda'"));
  CHECK(holds("'and_cuda' == extra", "and-cuda"));
  CHECK(extras_in("extra == 'a_b' or 'C' == extra") == Strings{"a-b", "c"});
  for (const char* unknown : {"platform_release >= '99'", "(((", "os_name == 'nt' 'x", "and"}) {
    CHECK(holds(unknown));
  }
}
