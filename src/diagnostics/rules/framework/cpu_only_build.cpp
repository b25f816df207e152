#include "diagnostics/fixes/other_build.hpp"
#include "diagnostics/rules/rule.hpp"

namespace cuload::impl {

Diagnoses cpu_only_build(const Context& context) {
  const PythonPackage& install = context.target.package();
  if (install.has_cuda || (install.cpu_package && install.gpu_package)) return {};
  const Plan general = download_advice(
      install.by_conda
          ? text("Install conda's CUDA build of {}.", install.framework->title)
          : text("Replace it with a GPU build: run_check advise {} says what each needs.",
                 install.framework->name));
  return {make_diagnosis(
      "cpu-only-build", text("This {} was built without CUDA.", install.title()),
      install.is_listed ? Strings{} : Strings{text("its files in {} name no CUDA", install.site)},
      other_build_or(context, general))};
}

}  // namespace cuload::impl
