#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("status 802 is Fabric Manager's only where there is an NVSwitch") {
  World world;
  world.driver_answers(802);
  CHECK(world.codes() == "call-failed");
  CHECK_OMITS(lower(world.text_report()), "manager");
  SECTION("on the bus") {
    world.write("/sys/bus/pci/devices/0000:09:00.0/vendor", "0x10de\n");
    world.write("/sys/bus/pci/devices/0000:09:00.0/class", "0x068000\n");
  }
  SECTION("as a device node") { world.write("/dev/nvidia-nvswitch0", ""); }
  SECTION("on a board that does not show it") {
    world.put_gpus("575.57.08", {10, 0}, 8, "NVIDIA B200");
    world.driver_answers(802);
  }
  CHECK(world.codes() == "fabric-manager-not-running");
  CHECK_SAYS(world.text_report(), "exactly the driver's version, 575.57.08");
}
