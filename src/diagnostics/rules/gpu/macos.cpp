#include "diagnostics/rules/rule.hpp"

namespace cuload::impl {

Diagnoses no_cuda_on_macos(const Context& /*context*/) {
  Diagnosis finding = make_diagnosis("no-gpu", "There is no CUDA for macOS.",
                                     {"NVIDIA's last toolkit for it was CUDA 10.2"},
                                     {advice("Run on the CPU or through Metal, or use a Linux or "
                                             "Windows machine with an NVIDIA GPU.")});
  finding.library = driver_library().name;
  return {finding};
}

}  // namespace cuload::impl
