// apt, for Debian, Ubuntu and their kin.
#include "plan/managers/manager.hpp"

namespace cuload::impl {

Manager apt_manager() {
  return {
      .name = "apt",
      .owns =
          [](const Managed& managed) {
            return managed.destination.kind == Destination::Kind::system;
          },
      .install = [](const Managed&, const Install& action) -> Commands {
        return {Run{with_requirements({"apt-get", "install"}, action.packages), true}};
      },
      .reinstall = [](const Managed&, const Reinstall& action) -> Commands {
        return {
            Run{with_requirements({"apt-get", "install", "--reinstall"}, action.packages), true}};
      },
  };
}

}  // namespace cuload::impl
