#include "diagnostics/fixes/versions.hpp"
#include "diagnostics/rules/rule.hpp"

namespace cuload::impl {

Diagnoses newer_runtime(const Context& context) {
  const Version runtime = runtime_version(context);
  const Version supported = context.target.gpus > 0 ? driver_cuda(context) : Version{};
  if (runtime.major < 11 || supported.major != runtime.major || runtime.minor <= supported.minor) {
    return {};
  }
  return {about(
      text("{} on {}", runtime.str(), supported.str()),
      make_diagnosis("runtime-newer-than-driver",
                     text("CUDA {} runs on this driver for CUDA {} through minor-version "
                          "compatibility. Only its PTX and its newest calls need a newer one.",
                          runtime.str(), supported.str()),
                     {}, {}, Severity::note))};
}

}  // namespace cuload::impl
