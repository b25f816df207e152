#include "catalog/statuses.hpp"
#include "diagnostics/fixes/place_fixes.hpp"
#include "diagnostics/rules/rule.hpp"
#include "machine/hardware.hpp"

namespace cuload::impl {
namespace {

constexpr std::string_view visible_devices = "CUDA_VISIBLE_DEVICES";

/// One for each GPU that this process could see if nothing were hidden.
Strings installed_uuids(const Machine& machine) {
  if (!machine.observed.installed_uuids.empty()) return machine.observed.installed_uuids;
  Strings uuids;
  for (const KernelGpu& gpu : kernel_gpus(machine)) uuids.push_back(gpu.uuid);
  // A container sees the host's list in /proc, and only its own nodes.
  const size_t nodes = gpu_nodes(machine).size();
  return nodes > 0 && nodes != uuids.size() ? Strings(nodes) : uuids;
}

}  // namespace

Diagnoses missing_devices(const Context& context) {
  const Machine& machine = context.machine;
  const Observations& observed = machine.observed;
  const Strings installed = installed_uuids(machine);
  const bool restricted = machine.variables.all.contains(visible_devices);
  const std::string value = machine.variables.get(visible_devices);
  const auto selected = select_devices(value, installed);
  const bool saw_none = observed.init_status == driver_status::no_device ||
                        observed.init_status == driver_status::invalid_device;

  std::optional<size_t> visible;
  if (observed.assumed) {
    visible = restricted && (value.empty() || value.starts_with('-'))
                  ? 0
                  : static_cast<size_t>(context.target.gpus);
  } else if (observed.driver_works()) {
    visible = observed.devices.size();
  } else if (!installed.empty() && (!restricted || selected)) {
    visible = restricted && selected ? selected->size() : installed.size();
  } else if (restricted && (saw_none || (value.empty() || value.starts_with('-')))) {
    visible = 0;
  }
  const auto wanted = static_cast<size_t>(context.target.gpus);
  if (!visible || *visible >= wanted) return {};

  const std::string request = gpu_request(machine, context.target.gpus);
  if (!restricted || (installed.size() < wanted && *visible > 0)) {
    return {make_diagnosis(
        "too-few-gpus",
        text("{} needed, but only {} can be used.",
             wanted == 1 ? "One GPU is" : text("{} GPUs are", wanted), *visible),
        {text("the PCI bus has {}", counted(std::ssize(read_pci_bus(machine).gpus), "NVIDIA GPU"))},
        {advice(text(
            "{} If one has dropped out, the kernel log has its Xid error.",
            request.empty() ? "Ask the scheduler or the container runtime for more." : request))})};
  }
  Diagnosis diagnosis = make_diagnosis(
      "devices-hidden",
      text("CUDA_VISIBLE_DEVICES is '{}', which leaves {} visible.", value,
           *visible == 0 ? "no GPU" : "only " + counted(static_cast<long long>(*visible), "GPU")),
      {"it takes a list of indices from 0, or of UUIDs, and ends at the first entry that is not "
       "valid"});
  if (!installed.empty()) {
    diagnosis.evidence.push_back(text("the machine has {}", counted(std::ssize(installed), "GPU")));
  }
  if (place_is(machine, &PlaceKind::is_job)) {
    // The other GPUs belong to other jobs.
    diagnosis.plans = {advice("The scheduler sets it from what the job asked for. " + request)};
  } else {
    diagnosis.plans = {unsetting("Unset it, to see every GPU.", std::string(visible_devices))};
  }
  return {diagnosis};
}

}  // namespace cuload::impl
