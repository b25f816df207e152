#include "diagnostics/fixes/other_build.hpp"
#include "diagnostics/rules/library/problems.hpp"
#include "diagnostics/rules/rule.hpp"
#include "support/lists.hpp"

namespace cuload::impl {
namespace {

/// The libraries of a build that is to be replaced would be in the way of the next build's.
bool is_to_be_replaced(const Context& context) {
  return any_where(context.earlier, [](const Diagnosis& each) {
    return each.is_error() && !each.ignored && !each.plans.empty() &&
           replaces_build(each.plans.front());
  });
}

/// A framework that has a newer build for the CUDA of the environment's wheels needs no second CUDA
/// beside them.
void prefer_fitting_build(const Context& context, Diagnoses& diagnoses) {
  const PythonPackage& install = context.target.package();
  Diagnosis* first = first_where(diagnoses, [](const Diagnosis& each) {
    return has_code(each, "wrong-major-version") && each.severity == Severity::error;
  });
  if (first == nullptr || install.framework == nullptr ||
      contains(context.request.ignored, first->code)) {
    return;
  }
  for (const Package& wheel : wheels_in(context.machine, install.site)) {
    const int major = wheel.number().major;
    if (!fits_any(wheel.name, "nvidia-cuda-runtime nvidia-cuda-runtime-cu??") ||
        major <= context.target.cuda.major) {
      continue;
    }
    const Plans others = other_build_plans(context, {major});
    // A download from PyPI outweighs the other fix, and one from another index does not.
    if (others.empty() || !replaces_build(others.front()) ||
        !others.front().all<Install>().front().packages.front().index.empty()) {
      continue;
    }
    first->plans.insert(first->plans.begin(), others.front());
    // What else this build lacks is no matter once it is replaced.
    for (Diagnosis& each : diagnoses) {
      if (&each != first) each.severity = Severity::note;
    }
    return;
  }
}

}  // namespace

Diagnoses library_problems(const Context& context) {
  const Target& target = context.target;
  // A package without CUDA, or without its core, does not show which libraries it would load.
  if (target.is_package() && (!target.package().has_cuda || target.file().empty())) return {};
  Diagnoses diagnoses = explain_problems(context, libraries_left_out(context));
  if (!diagnoses.empty() && is_to_be_replaced(context)) {
    for (Diagnosis& each : diagnoses) each.severity = Severity::note;
  } else {
    prefer_fitting_build(context, diagnoses);
  }
  return diagnoses;
}

}  // namespace cuload::impl
