#include "diagnostics/rules/toolchain/tools.hpp"

namespace cuload::impl {

Diagnoses incomplete_toolkit(const Context& context) {
  const Machine& machine = context.machine;
  const Compilers compilers = compilers_of(context);
  // An nvcc that is missing, or is to be replaced, has no toolkit to judge.
  if (compilers.nvcc.path.empty() || !nvcc_misfit(context, compilers.nvcc.version).empty()) {
    return {};
  }
  const bool by_torch = toolchain_of(context).by_torch;
  const auto lacks = [&](std::string_view folders, std::string_view files) {
    return file_below(machine, compilers.root, folders, files).empty() &&
           file_below(machine, "/usr", folders, files).empty();
  };
  const Version headers = headers_release(machine, compilers.root);
  if (headers.known() && compilers.nvcc.version.known() && headers != compilers.nvcc.version) {
    // CCCL, which Thrust and CUB are part of, refuses any other minor too.
    return {with_other_nvcc(
        context,
        make_diagnosis(
            "mixed-versions",
            text("nvcc is release {}, but the headers beside it are those of CUDA {}.",
                 compilers.nvcc.version.str(), headers.str()),
            {text("both are under {}", compilers.root)}, {},
            headers.major != compilers.nvcc.version.major ? Severity::error : Severity::warning))};
  }
  const char* runtime =
      by_torch ? "libcudart.so cudart.lib" : "libcudart_static.a cudart_static.lib libcudart.so";
  for (const auto& [folders, files] : {std::pair{include_folders, "cuda_runtime.h"},
                                       {include_folders, "crt/host_config.h"},
                                       {library_folders, runtime}}) {
    if (lacks(folders, files)) {
      return {with_other_nvcc(context, make_diagnosis("development-files-missing",
                                                      text("The toolkit in {} has no {}.",
                                                           compilers.root, words(files).front())))};
    }
  }
  Strings missing = by_torch ? words(headers_for_torch) : Strings{};
  std::erase_if(missing,
                [&](const std::string& header) { return !lacks(include_folders, header); });
  if (lacks(text("{} lib64/stubs lib/stubs targets/{{target}}/lib/stubs lib/wsl/lib",
                 library_folders),
            "libcuda.so cuda.lib")) {
    missing.emplace_back("libcuda.so");
  }
  if (missing.empty()) return {};
  return {make_diagnosis(
      "development-files-missing",
      text("The toolkit in {} has no {}. Only a source that uses {} fails.", compilers.root,
           prose_list(missing, "or"), missing.size() > 1 ? "one of them" : "it"),
      {}, {}, Severity::note)};
}

}  // namespace cuload::impl
