#include "diagnostics/rules/probe/step_failure.hpp"

#include "catalog/statuses.hpp"
#include "diagnostics/fixes/driver_fixes.hpp"
#include "diagnostics/fixes/package_fixes.hpp"
#include "machine/hardware.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

constexpr size_t shown_output_lines = 3;

/// With the catalogue's general advice, as nothing more is known of the machine.
Diagnosis general_finding(Code code, std::string summary, Strings evidence = {}) {
  return make_diagnosis(code, std::move(summary), std::move(evidence),
                        {advice(std::string(find_finding_kind(code.name)->remedy))});
}

Diagnosis explain_load_error(const Context& context, const StepFailure& failure) {
  const std::string file = failure.detail.substr(0, failure.detail.find(": "));
  const std::string summary = text("The system's loader refused {}.", file_name(file));
  if (has_text(failure.detail, "failed to map segment") &&
      mount_holding(context.machine, context.machine.files.real_path(file)).is_noexec) {
    return make_diagnosis(
        "permission-denied", text("{} lies on a file system that is mounted noexec.", file),
        {failure.detail},
        {advice("Move the library, or its environment, to a file system that allows programs.")});
  }
  Diagnosis finding = general_finding(code_of_refusal(failure.detail), summary, {failure.detail});
  if (has_code(finding, "out-of-memory-at-load")) {
    finding.summary = text("There was not enough memory to load {}.", file_name(file));
  }
  if (has_code(finding, "out-of-memory-at-load") && context.machine.is_windows()) {
    finding.plans = {
        advice("Start fewer worker processes: each commits memory for all of the DLL's GPU code."),
        root_plan("Enlarge the paging file.")};
  }
  if (has_code(finding, "cxx-runtime-too-old") && context.machine.is_windows()) {
    finding.evidence.emplace_back(
        "its own start-up failed, most often on an old Visual C++ runtime");
    finding.plans = {host_library_fix(context, "msvcp140.dll", "")};
  }
  if (has_code(finding, "call-failed")) finding.plans = {advice("Reinstall the library.")};
  return finding;
}

Diagnosis explain_status(const Context& context, const StepFailure& failure,
                         const std::string& where) {
  const StatusMeaning* status = find_status(failure.library, failure.status);
  const std::string summary =
      text("{} returned {}{}{}.", failure.call, describe_status(failure.library, failure.status),
           where, status != nullptr ? text(": {}", status->meaning) : "");
  const ObservedDevice* device =
      first_where(context.machine.observed.devices,
                  [&](const ObservedDevice& each) { return each.index == failure.device; });
  Code code = status != nullptr ? status->code : Code{};
  // The driver has several statuses for a context that the compute mode forbids, 999 among them.
  const bool is_reserved =
      failure.step == "context" && (failure.status == driver_status::unavailable ||
                                    (!code && device != nullptr && device->compute_mode != 0));
  if (is_reserved || (!code && failure.gpu_was_full)) code = "gpu-busy";
  if (status != nullptr && !status->remedy.empty()) {
    return make_diagnosis("call-failed", summary, {}, {advice(std::string(status->remedy))});
  }
  // The rules for the hardware have already looked, and found a GPU.
  if (!code || code == Code("no-gpu")) {
    return make_diagnosis(
        "call-failed", summary, {},
        {advice(text("Look for {}, and compare with nvidia-smi.",
                     context.machine.is_windows()
                         ? "nvlddmkm's events in Event Viewer"
                         : "NVRM and Xid messages in the kernel log (dmesg, as root)"))});
  }
  Diagnosis finding = general_finding(code, summary);
  if (code == Code("driver-kernel-mismatch")) finding.plans = mismatch_fixes(context.machine, {});
  if (code == Code("driver-too-old")) finding.plans = {newer_driver_fix(context, {})};
  if (code == Code("gpu-busy") && device != nullptr) {
    finding.evidence = {summary};
    finding.summary = text("GPU {} is {}, so it could not be tested. The install is not at fault.",
                           device->index, is_reserved ? "in exclusive or prohibited mode" : "full");
    finding.plans = {{"See which processes hold it, and run the check again when it is free.",
                      {Run{{"nvidia-smi"}}}}};
    finding.severity = Severity::warning;
  }
  return finding;
}

}  // namespace

Diagnosis explain_failure(const Context& context, const StepFailure& failure) {
  const std::string where = failure.device >= 0 ? text(" on GPU {}", failure.device) : "";
  const std::string step = text("{}{}, in the step '{}'", failure.call, where, failure.step);
  Diagnosis finding;
  switch (failure.kind) {
    case FailureKind::status: finding = explain_status(context, failure, where); break;
    case FailureKind::load_error: finding = explain_load_error(context, failure); break;
    case FailureKind::missing_function:
      finding =
          make_diagnosis("symbol-missing",
                         text("The {} library has no function {}.", failure.library, failure.call),
                         {}, {advice("Reinstall or upgrade it.")});
      break;
    case FailureKind::wrong_result:
      finding = general_finding("wrong-result", text("A wrong result came from {}.", step),
                                {failure.detail});
      break;
    case FailureKind::timed_out:
      finding = general_finding(
          "probe-timed-out", text("There was no answer within {} from {}.", failure.detail, step));
      break;
    default:
      finding = general_finding(
          failure.detail == "SIGILL" ? Code("cpu-feature-missing") : Code("probe-crashed"),
          text("The process ended with {} during {}.", failure.detail, step));
  }
  const Strings lines = words(failure.output, "\r\n");
  for (size_t index = lines.size() - std::min(lines.size(), shown_output_lines);
       index < lines.size(); ++index) {
    finding.evidence.push_back("it printed: " + lines[index]);
  }
  finding.library = failure.library;
  finding.subject =
      text("{} {} {} {}", failure.call, failure.device, failure.status, failure.detail);
  if (failure.device >= 0) finding.device = failure.device;
  return finding;
}

}  // namespace cuload::impl
