#include "diagnostics/rules/toolchain/tools.hpp"

namespace cuload::impl {

Diagnoses other_nvcc(const Context& context) {
  const Tool nvcc = compilers_of(context).nvcc;
  const std::string misfit = nvcc_misfit(context, nvcc.version);
  if (!misfit.empty()) {
    return {with_other_nvcc(
        context,
        make_diagnosis("compiler-mismatch",
                       text("nvcc is release {}, but {}.", nvcc.version.str(), misfit),
                       {text("the build takes {}{}", nvcc.path,
                             nvcc.variable.empty() ? "" : ", through " + nvcc.variable)}))};
  }
  const Version cuda = context.target.cuda;
  if (!nvcc.version.known() || cuda.minor < 0 || nvcc.version == cuda ||
      toolchain_of(context).framework.empty()) {
    return {};
  }
  return {make_diagnosis(
      "compiler-mismatch",
      text("nvcc is release {}, and {} was built with CUDA {}. Most extensions build all the same.",
           nvcc.version.str(), toolchain_of(context).framework, cuda.str()),
      {}, {}, Severity::note)};
}

}  // namespace cuload::impl
