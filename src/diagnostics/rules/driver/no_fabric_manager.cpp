#include "catalog/statuses.hpp"
#include "diagnostics/fixes/place_fixes.hpp"
#include "diagnostics/fixes/versions.hpp"
#include "diagnostics/rules/rule.hpp"
#include "machine/hardware.hpp"

namespace cuload::impl {

Diagnoses no_fabric_manager(const Context& context) {
  if (context.machine.observed.init_status != driver_status::system_not_ready) return {};
  Strings evidence{"cuInit returned " + describe_status("cuda", driver_status::system_not_ready)};
  if (!has_nvswitch(context.machine)) {
    evidence.emplace_back("no NVSwitch is seen here");
    return {make_diagnosis(
        "call-failed", "The driver says that the GPU is not ready, and not what it waits for.",
        evidence,
        {{"See its fabric and its confidential computing, which are the two things that it can "
          "wait for.",
          {Run{words("nvidia-smi -q")}, Run{words("nvidia-smi conf-compute -q")}}},
         advice("In a virtual machine, ask the host's owner: a GPU that is passed through from an "
                "HGX board waits for the host to set up its NVLink.")})};
  }
  evidence.emplace_back("the GPUs are joined by NVSwitch");
  const Version version = driver_version(context);
  return {make_diagnosis(
      "fabric-manager-not-running",
      "The GPUs are waiting for NVIDIA's Fabric Manager, which is not running.", evidence,
      {kernel_fix(context.machine, "Start it",
                  {as_root("systemctl enable --now nvidia-fabricmanager")}),
       advice(text("If it is missing or will not start, install nvidia-fabricmanager in exactly "
                   "the driver's version{}{}.",
                   version.known() ? ", " : "", version.str()))})};
}

}  // namespace cuload::impl
