#include <cuload/cuload.hpp>

#include "catalog/statuses.hpp"
#include "diagnostics/diagnose.hpp"
#include "diagnostics/rules/probe/step_failure.hpp"
#include "dynload/drop_in.hpp"
#include "dynload/load.hpp"
#include "dynload/settings.hpp"
#include "probe/observe.hpp"
#include "report/render.hpp"

namespace cuload {

using namespace impl;

namespace {

Report check_needs(const Needs& needs, const CheckOptions& options, bool loads_libraries) {
  if (needs.gpus < 0) throw std::invalid_argument("The number of GPUs cannot be negative.");
  if (options.level == Level::compute) {
    throw std::invalid_argument("Level compute needs a child process, so only run_check has it.");
  }
  Target target = stated_target(with_linked_versions(
      parse_needs(needs.libraries.empty() ? linked_libraries() : needs.libraries, needs.cuda)));
  target.gpus = needs.gpus;
  for (Need& need : target.needs) {
    need.optional = needs.libraries.empty() &&
                    (need.library->role == Role::driver || is_linked_as_optional(*need.library));
  }
  try {
    Machine machine = process_machine();
    observe(machine, target, options.level, [&](Job job, Observations& observed) {
      job.may_initialize = options.initialize_driver;
      if (!loads_libraries) {
        std::erase_if(job.tasks, [](const Task& task) { return task.kind == TaskKind::load; });
      }
      run_job(job, observed);
    });
    return diagnose(machine, target, {.level = options.level}).report;
  } catch (const LimitError& error) {
    Report report;
    report.status = Status::fail;
    report.level = options.level;
    report.loader = "cuload";
    report.findings = {limit_finding(error)};
    return report;
  }
}

}  // namespace

Report check(const Needs& needs, const CheckOptions& options) {
  return check_needs(needs, options, true);
}

std::vector<CudaCheck> check_cudas(const Strings& cudas, const Needs& needs,
                                   const CheckOptions& options) {
  if (cudas.empty() || !needs.cuda.empty()) {
    throw std::invalid_argument("Name the CUDA versions in their own list, as in 13 and 12.");
  }
  std::vector<CudaCheck> checks;
  for (const std::string& cuda : cudas) {
    CudaCheck& each = checks.emplace_back(CudaCheck{parse_cuda(cuda), false, {}});
    if (!each.cuda.known()) throw std::invalid_argument("A CUDA version in the list is empty.");
    Report report = check_needs({needs.libraries, cuda, needs.gpus}, options, false);
    each.usable = report.status != Status::fail;
    if (!each.usable) each.finding = std::move(report.findings.front());
  }
  return checks;
}

Report require(const Needs& needs, const CheckOptions& options) {
  Report report = check(needs, options);
  if (report.status != Status::fail) return report;
  const Finding& cause = report.findings.front();
  raise_precondition(cause.looked_for.empty() || cause.library.empty()
                         ? "This machine cannot run CUDA as this program needs it."
                         : text("Cannot load {} shared library.", cause.library),
                     cause);
}

void detail::raise_status(const char* library, int status, const char* call, const char* file,
                          int line) {
  const std::string headline =
      text("{} returned {}, at {}:{}.", call, describe_status(library, status), file, line);
  // The status may be a drop-in call's own, and not the library's.
  if (const DropInFailure* unreached = latest_drop_in_failure(find_library(library));
      unreached != nullptr && !unreached->was_called && unreached->status == status &&
      has_text(call, unreached->function)) {
    raise_precondition(headline, unreached->error.finding());
  }
  const StatusMeaning* meaning = find_status(library, status);
  const bool names_machine =
      meaning != nullptr && meaning->code && meaning->code != Code("gpu-busy");
  if (meaning != nullptr && (meaning->about_setup || names_machine)) {
    // The call has already tried to start the driver, unless its failure is that nobody has.
    const bool was_started = meaning->name != "CUDA_ERROR_NOT_INITIALIZED";
    const Report report = check({.libraries = {library}}, {.initialize_driver = was_started});
    if (report.status == Status::fail) raise_precondition(headline, report.findings.front());
  }

  const Machine machine = process_machine();
  const StepFailure failure{.library = library, .call = call, .status = status};
  Finding finding = finished(machine, explain_failure({machine, {}, {}}, failure));
  if (names_machine) raise_precondition(headline, std::move(finding));
  // In a program, the likelier cause is the call's own arguments or its own use of memory.
  set_code(finding, "call-failed");
  if (meaning == nullptr || meaning->remedy.empty()) finding.fixes.clear();
  const std::string message = render_error("CallFailedError", headline, finding);
  throw CallFailedError(message, std::move(finding), status);
}

}  // namespace cuload
