// The real compile, which is the net under the prediction.
#include "diagnostics/rules/toolchain/tools.hpp"
#include "support/lists.hpp"

namespace cuload::impl {
namespace {

struct CompilerMessage {
  std::string_view words;
  Code code;
  std::string_view meaning;
};

/// The first match holds.
constexpr CompilerMessage compiler_messages[] = {
    {"unsupported GNU version", "host-compiler-unsupported", "nvcc refuses this GCC"},
    {"unsupported clang version", "host-compiler-unsupported", "nvcc refuses this Clang"},
    {"unsupported Microsoft Visual Studio", "host-compiler-unsupported",
     "nvcc refuses this Visual Studio"},
    {"cc1plus", "compiler-not-found", "the host's compiler has no C++; install g++"},
    {"Cannot find compiler", "compiler-not-found", "nvcc finds no host compiler"},
    {"cicc: ", "compiler-not-found", "the toolkit lacks cicc, which comes with NVVM"},
    {"Unsupported gpu architecture", "compiler-mismatch",
     "nvcc does not know an architecture that is asked for"},
    {"Unsupported .version", "compiler-mismatch", "ptxas is older than the rest of the toolkit"},
    {"No such file or directory", "development-files-missing", "a file is missing"},
    {"cannot find -l", "development-files-missing", "the linker lacks a library"},
    {"mathcalls.h", "compiler-mismatch",
     "this glibc is newer than the toolkit's headers allow; use a later toolkit"},
    {"/include/c++/", "host-compiler-unsupported", "nvcc cannot read this compiler's C++ library"},
    {"status 209", "gpu-unsupported", "the result has no code for this GPU"},
    {"status 222", "ptx-too-new", "the driver is too old for this nvcc's PTX"},
    {"status 35", "driver-too-old", "the driver is too old for this toolkit"},
};

}  // namespace

Diagnoses failed_build(const Context& context) {
  const StepFailure* failure =
      first_where(context.machine.observed.failures,
                  [](const StepFailure& each) { return each.step == build_step; });
  // The files have already shown why, if there is an error.
  if (failure == nullptr ||
      any_where(context.earlier, [](const Diagnosis& each) { return each.is_error(); })) {
    return {};
  }
  const CompilerMessage* known = first_where(compiler_messages, [&](const CompilerMessage& each) {
    return has_text(failure->output, each.words);
  });
  Diagnosis finding = make_diagnosis(
      known != nullptr ? known->code : Code("call-failed"),
      text("{} failed{}.", failure->call,
           known != nullptr ? text(": {}", known->meaning) : " with " + failure->detail));
  for (const std::string& line : words(failure->output, "\r\n")) {
    if (finding.evidence.size() < 3 &&
        fits_any(lower(line), "*error* *fatal* *cannot* *not?found*")) {
      finding.evidence.push_back("it printed: " + line);
    }
  }
  if (has_code(finding, "host-compiler-unsupported")) {
    const int major = compilers_of(context).host.version.major;
    return {with_other_gcc(context, finding, major > 0 ? major - 1 : -1)};
  }
  finding.plans = {advice(known != nullptr ? std::string(find_finding_kind(finding.code)->remedy)
                                           : "Mend what it prints, or install the toolkit again.")};
  return {finding};
}

}  // namespace cuload::impl
