#include "catalog/statuses.hpp"
#include "diagnostics/rules/rule.hpp"
#include "machine/place.hpp"

namespace cuload::impl {

Diagnoses old_toolkit_on_wsl(const Context& context) {
  const Machine& machine = context.machine;
  if (machine.observed.init_status != driver_status::not_found || !is_wsl(machine) ||
      !is_container(machine)) {
    return {};
  }
  return {make_diagnosis(
      "driver-incomplete",
      "This container most likely lacks libnvdxgdmal.so.1, which WSL's driver needs since 555.",
      {"cuInit returned " + describe_status("cuda", driver_status::not_found)},
      {advice("Upgrade Docker Desktop to 4.31, or the NVIDIA Container Toolkit to 1.14.4 or "
              "newer, and make the container again.")})};
}

}  // namespace cuload::impl
