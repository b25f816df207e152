#include <algorithm>

#include "diagnostics/rules/probe/step_failure.hpp"
#include "diagnostics/rules/rule.hpp"
#include "support/lists.hpp"

namespace cuload::impl {
namespace {

bool is_explained(const StepFailure& failure, const Diagnosis& finding,
                  std::span<const Diagnosis> earlier) {
  return any_where(earlier, [&](const Diagnosis& each) {
    if (each.severity != Severity::error && !has_code(each, "gpu-unsupported")) return false;
    if (failure.step == "driver") {
      // Only a fault of the driver or the devices explains its answer, and nothing explains a hang.
      return failure.kind != FailureKind::timed_out &&
             (each.library == driver_library().name || each.code == finding.code);
    }

    return failure.device >= 0 && failure.kind == FailureKind::status &&
           each.severity == Severity::error &&
           (each.code == finding.code || has_code(each, "driver-too-old") ||
            (is_about(each, Topic::gpu_code) && each.device == failure.device));
  });
}

/// Returns whether programs do not get this GPU by default, and enough others have passed every
/// step.
bool is_spare(const Context& context, int index) {
  const Observations& observed = context.machine.observed;
  const auto works = [&](const ObservedDevice& device) {
    return !any_where(observed.failures,
                      [&](const StepFailure& each) { return each.device == device.index; });
  };
  return index > 0 && std::count_if(observed.devices.begin(), observed.devices.end(), works) >=
                          context.target.gpus;
}

/// Returns whether an earlier finding says that GPUs of this one's compute capability lack code.
bool is_known_to_lack_code(const Observations& observed, int index,
                           std::span<const Diagnosis> earlier) {
  const auto capability_of = [&](std::optional<int> number) {
    const ObservedDevice* device = first_where(
        observed.devices, [&](const ObservedDevice& each) { return each.index == number; });
    return device != nullptr ? device->capability : Version{};
  };
  return any_where(earlier, [&](const Diagnosis& each) {
    return is_about(each, Topic::gpu_code) && capability_of(each.device) == capability_of(index);
  });
}

/// Makes a warning of a failure in something that the target can do without.
void soften(const Context& context, const StepFailure& failure, Diagnosis& finding) {
  const bool is_optional = any_where(context.target.needs, [&](const Need& need) {
    return need.optional && need.library->role != Role::driver &&
           need.library->name == failure.library;
  });
  if (failure.step == "nccl" && context.target.gpus < 2) {
    finding.evidence.emplace_back("work on one GPU needs no NCCL; with --gpus 2 this is an error");
  } else if (!(failure.step == "load" && is_optional) &&
             !(is_about(finding, Topic::gpu_code) && is_spare(context, failure.device))) {
    return;
  }
  finding.severity = Severity::warning;
}

}  // namespace

Diagnoses failed_steps(const Context& context) {
  const std::span<const Diagnosis> earlier = context.earlier;
  Diagnoses findings;
  std::vector<const StepFailure*> sources;
  for (const StepFailure& failure : context.machine.observed.failures) {
    if (failure.kind == FailureKind::not_started || failure.step == import_step ||
        failure.step == build_step) {
      continue;
    }
    Diagnosis finding = explain_failure(context, failure);
    if (is_explained(failure, finding, earlier) ||
        (is_spare(context, failure.device) &&
         is_known_to_lack_code(context.machine.observed, failure.device, earlier))) {
      continue;
    }
    soften(context, failure, finding);
    const auto* same = first_where(sources, [&](const StepFailure* each) {
      return each->call == failure.call && each->kind == failure.kind &&
             each->status == failure.status &&
             (failure.device >= 0 || each->detail == failure.detail);
    });
    if (same == nullptr) {
      findings.push_back(std::move(finding));
      sources.push_back(&failure);
    } else if (Diagnosis& first = findings[static_cast<size_t>(same - sources.data())];
               failure.device >= 0) {
      first.evidence.push_back(text("the same happened on GPU {}", failure.device));
    } else {
      add_once(first.also_affects, failure.library);
    }
  }
  return findings;
}

}  // namespace cuload::impl
