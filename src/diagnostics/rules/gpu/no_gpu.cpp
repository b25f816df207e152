#include "diagnostics/fixes/place_fixes.hpp"
#include "diagnostics/rules/rule.hpp"
#include "machine/hardware.hpp"

namespace cuload::impl {

Diagnoses no_gpu(const Context& context) {
  const Machine& machine = context.machine;
  if (!shows_no_gpu(machine)) return {};
  const char* evidence = machine.is_windows() ? "Windows lists no display device of NVIDIA's"
                         : read_pci_bus(machine).readable
                             ? "there is none on the PCI bus"
                             : "the PCI bus cannot be seen from here, and there is no /dev/nvidia0";

  std::string request = gpu_request(machine, context.target.gpus);
  if (request.empty()) {
    request =
        "Use a machine that has one. In a cloud or under a scheduler, ask for a GPU instance or "
        "node.";
  }
  return {make_diagnosis(
      "no-gpu", "This machine has no NVIDIA GPU.", {evidence},
      {advice(request),
       advice("To check only the libraries, as in an image build, run run_check --gpus 0.")})};
}

}  // namespace cuload::impl
