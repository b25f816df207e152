#include "diagnostics/run_rules.hpp"

#include <utility>

#include "catalog/statuses.hpp"
#include "machine/hardware.hpp"
#include "support/lists.hpp"

namespace cuload::impl {
namespace {

/// The driver has shown that it reaches a GPU, whatever the kernel's files say: sandboxes hide
/// them.
bool driver_reaches_gpu(const Machine& machine) {
  const Observations& observed = machine.observed;
  const int status = machine.observed.init_status;
  const bool got_stuck = any_where(observed.failures, [](const StepFailure& each) {
    return each.call == "cuInit" && each.kind != FailureKind::status &&
           each.kind != FailureKind::missing_function;
  });
  const bool spoke_of_gpu = status == driver_status::system_not_ready ||
                            status == driver_status::mismatch ||
                            status == driver_status::compat_unsupported;
  return status == 0 || spoke_of_gpu || got_stuck || !observed.installed_uuids.empty();
}

Topic unasked_topics(const Context& context) {
  const Target& target = context.target;
  Topic topics = target.is_package() ? Topic::none : Topic::package;
  if (target.gpus == 0) {
    topics = topics | Topic::driver | Topic::driver_version | Topic::devices | Topic::gpu_code;
  }
  // If no GPU is wanted, its absence matters only as the reason for an absent driver.
  const bool presence_matters =
      target.gpus > 0 ||
      (target.wants(driver_library()) &&
       context.found.problem_about(std::string(driver_library().name)) != nullptr);
  const bool asks =
      presence_matters && !driver_reaches_gpu(context.machine) && !is_jetson(context.machine);
  return asks ? topics : topics | Topic::presence;
}

bool includes(Facts known, Facts wanted) {
  return (static_cast<unsigned>(wanted) & ~static_cast<unsigned>(known)) == 0;
}

std::string_view name_of(Facts facts) {
  return facts == Facts::files ? "files" : facts == Facts::packages ? "packages" : "hardware";
}

/// Returns whether the program is marked to run without the library, and no other needs it.
bool is_optional(const Context& context, const std::string& library) {
  const Problem* problem = context.found.problem_about(library);
  return context.target.uses_cuload() &&
         (problem == nullptr || problem->severity != Severity::error) &&
         any_where(context.target.needs, [&](const Need& need) {
           return need.optional && need.library->role != Role::driver &&
                  need.library->name == library;
         });
}

/// Fills in what a finding is about, where its rule has not.
void attribute(Diagnosis& finding, const Rule& rule, const Target& target) {
  if (finding.library.empty() && overlap(rule.about, Topic::presence | Topic::driver |
                                                         Topic::driver_version | Topic::devices)) {
    finding.library = driver_library().name;
  }
  const bool is_of_machine =
      finding.library == driver_library().name || has_code(finding, "path-timed-out");
  const PythonPackage& package = target.package();
  if (package.framework != nullptr && !is_of_machine) finding.framework = package.framework->name;
  const bool is_of_package = package.framework == nullptr || rule.about == Topic::package;
  if (is_of_package && package.gpu_package && finding.package.empty() && !finding.is_shared &&
      !package.is_set_aside) {
    finding.package = package.gpu_package->name;
  }
  if (finding.subject.empty()) finding.subject = text("{} {}", finding.package, finding.library);
}

}  // namespace

const Request& plain_request() {
  // Never destroyed, since a host's static destructors may still make calls.
  static const auto* const request = new Request;
  return *request;
}

Judged kind_of(const Target& target) {
  if (const auto* toolchain = std::get_if<Toolchain>(&target.subject)) {
    return toolchain->package ? Judged::compiling_package : Judged::build;
  }
  return target.package().extension      ? Judged::extension
         : target.package().is_set_aside ? Judged::set_aside
                                         : Judged::loaded;
}

RuleResults run_rules(Context context, Rules rules) {
  const Machine& machine = context.machine;
  const Topic unasked = unasked_topics(context);
  RuleResults results;
  for (const Rule& rule : rules) {
    if ((rule.judges | kind_of(context.target)) != rule.judges ||
        overlap(rule.about, unasked | context.explained) ||
        (rule.only_on != nullptr && rule.only_on != &machine.platform())) {
      continue;
    }
    if (!includes(machine.known, rule.reads)) {
      add_once(
          results.not_checked,
          text("what the machine's {} would show: nothing is known of that", name_of(rule.reads)));
      continue;
    }
    context.earlier = results.diagnoses;
    for (Diagnosis& diagnosis : rule.check(context)) {
      if (diagnosis.code.empty()) {
        results.not_checked.push_back(std::move(diagnosis.summary));
        continue;
      }
      if (const auto earlier = std::exchange(diagnosis.amends, std::nullopt)) {
        results.diagnoses[*earlier] = std::move(diagnosis);
        continue;
      }
      attribute(diagnosis, rule, context.target);
      if (is_optional(context, diagnosis.library)) diagnosis.severity = Severity::note;
      diagnosis.ignored =
          diagnosis.severity != Severity::note && contains(context.request.ignored, diagnosis.code);
      if (diagnosis.is_error()) {
        context.explained =
            context.explained | rule.explains | (diagnosis.ignored ? Topic::none : rule.outranks);
      }
      results.diagnoses.push_back(std::move(diagnosis));
    }
  }
  return results;
}

}  // namespace cuload::impl
