#include "catalog/toolkit_files.hpp"
#include "diagnostics/rules/toolchain/tools.hpp"

namespace cuload::impl {
namespace {

/// Returns the first error of these rules.
Diagnoses run_first(const Context& context,
                    std::initializer_list<Diagnoses (*)(const Context&)> checks) {
  for (const auto check : checks) {
    Diagnoses diagnoses = check(context);
    if (!diagnoses.empty() && diagnoses.front().severity == Severity::error) {
      return diagnoses;
    }
  }
  return {};
}

Diagnoses first_fault(const Context& context, const Jit& jit, const std::string& title) {
  const Machine& machine = context.machine;
  const auto missing = [&](Code code, std::string_view what) {
    return make_diagnosis(code, text("{} compiles when it runs, and finds no {}.", title, what));
  };
  for (const std::string& need : words(jit.needs)) {
    if (need == "nvcc") {
      Diagnoses faults =
          run_first(context, {no_nvcc, other_nvcc, no_host_compiler, other_host_compiler});
      for (Diagnosis& each : faults) {
        each.summary = text("{} compiles when it runs. {}", title, each.summary);
      }
      return faults;
    }
    if (need == "cc") {
      const Tool cc =
          find_host_compiler(machine, "CC", machine.is_windows() ? "cl gcc clang" : "gcc clang");
      if (cc.path.empty()) {
        return {with_other_gcc(
            context,
            missing("compiler-not-found",
                    cc.variable.empty() ? "C compiler on PATH" : cc.wanted + ", which CC names"),
            -1)};
      }
    } else if (need == "Python.h") {
      Diagnosis finding = missing("development-files-missing", need);
      finding.plans = {python_headers_fix(context)};
      if (python_header(machine).empty()) return {finding};
    } else if (const Version cuda = context.target.cuda.known() ? Version{context.target.cuda.major}
                                                                : cuda_in_use(machine);
               find_toolkit_file(machine, need, cuda).empty()) {
      return {missing_toolkit_file(context, need, cuda,
                                   text("{} compiles when it runs, and finds no {}", title, need))};
    }
  }
  return {};
}

}  // namespace

Diagnoses jit_faults(const Context& context) {
  const Toolchain& toolchain = toolchain_of(context);
  const Package& wheel = *toolchain.package;
  Diagnoses faults = first_fault(context, *toolchain.jit, text("{} {}", wheel.name, wheel.version));
  for (Diagnosis& each : faults) {
    each.package = wheel.name;
    each.severity = toolchain.is_asked            ? Severity::error
                    : toolchain.jit->is_essential ? Severity::warning
                                                  : Severity::note;
  }
  return faults;
}

}  // namespace cuload::impl
