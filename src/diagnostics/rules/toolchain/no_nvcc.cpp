#include "diagnostics/rules/toolchain/tools.hpp"

namespace cuload::impl {

Diagnoses no_nvcc(const Context& context) {
  const Tool nvcc = compilers_of(context).nvcc;
  if (!nvcc.path.empty()) return {};
  const bool by_torch = toolchain_of(context).by_torch;
  if (nvcc.variable.empty()) {
    return {with_other_nvcc(
        context,
        make_diagnosis(
            "compiler-not-found", "The build finds no nvcc.",
            {by_torch ? "it tries CUDA_HOME, CUDA_PATH, PATH and the toolkit's usual folder"
                      : "CMake tries CUDACXX, PATH and CUDA_PATH, and neither CUDA_HOME nor "
                        "/usr/local/cuda"}))};
  }
  const std::string value = context.machine.variables.get(nvcc.variable);
  const bool is_list =
      value.find_first_of(context.machine.platform().path_separators) != std::string::npos;
  return {with_other_nvcc(
      context, make_diagnosis(
                   "compiler-not-found",
                   is_list ? text("{} is '{}', which is written as a list. It must name one {}.",
                                  nvcc.variable, value, by_torch ? "folder" : "file")
                           : text("{} is '{}', and there is no nvcc there.", nvcc.variable, value),
                   {text("the build asks for {}", nvcc.wanted)}))};
}

}  // namespace cuload::impl
