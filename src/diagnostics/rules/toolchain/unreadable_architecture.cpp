#include "diagnostics/rules/toolchain/tools.hpp"

namespace cuload::impl {

Diagnoses unreadable_architecture(const Context& context) {
  for (const AskedArchitecture& each :
       asked_architectures(context.machine, toolchain_of(context))) {
    if (each.capability.known()) continue;
    return {make_diagnosis(
        "compiler-mismatch",
        text("{} has '{}', which names no architecture.", each.variable, each.word), {},
        {advice(each.variable == "CUDA_ARCH_NAME"
                    ? "Write a generation's name, such as Ampere, or Auto."
                : toolchain_of(context).by_torch ? "Write it as in '8.0;8.6+PTX'."
                                                 : "Write it as in '80;86'.")})};
  }
  return {};
}

}  // namespace cuload::impl
