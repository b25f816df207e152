// dnf, for Fedora, RHEL and their kin.
#include "machine/packages.hpp"
#include "plan/managers/manager.hpp"

namespace cuload::impl {

Manager dnf_manager() {
  return {
      .name = "dnf",
      .owns =
          [](const Managed& managed) {
            return managed.destination.kind == Destination::Kind::system &&
                   system_manager(managed.machine) == Installer::dnf;
          },
      .install = [](const Managed&, const Install& action) -> Commands {
        return {Run{with_requirements({"dnf", "install"}, action.packages), true}};
      },
      .reinstall = [](const Managed&, const Reinstall& action) -> Commands {
        return {Run{with_requirements({"dnf", "reinstall"}, action.packages), true}};
      },
  };
}

}  // namespace cuload::impl
