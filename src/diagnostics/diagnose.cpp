#include "diagnostics/diagnose.hpp"

#include <algorithm>

#include "diagnostics/fixes/place_fixes.hpp"
#include "diagnostics/rules/library/problems.hpp"
#include "diagnostics/run_rules.hpp"
#include "diagnostics/summary.hpp"
#include "machine/place.hpp"
#include "plan/render.hpp"
#include "search/searched_places.hpp"
#include "support/lists.hpp"
#include "targets/host_bounds.hpp"

namespace cuload::impl {

CheckResult judge_loading(const Machine& machine, const Target& target, const Request& request,
                          Rules rules) {
  const Resolution resolution = resolve(machine, target);
  const Machine bounded = bounded_for_host(machine);
  const Context context{bounded, target, resolution, request};
  RuleResults results = run_rules(context, rules);
  CheckResult result{.diagnoses = std::move(results.diagnoses)};
  result.report.not_checked = std::move(results.not_checked);
  summarize(context, result);
  return result;
}

Plan change_of(std::span<const Diagnosis> diagnoses) {
  Plan change;
  for (const Diagnosis& each : diagnoses) {
    if (each.severity != Severity::note) change.extend(each.change());
  }
  return change;
}

void finish(const Machine& machine, const Request& request, CheckResult& result) {
  const Shell shell = user_shell(machine, request.shell);
  result.change = change_of(result.diagnoses);
  Machine changed = machine;
  for (Diagnosis& each : result.diagnoses) {
    fit_to_place(machine, each);
    for (const Plan& plan : each.plans) {
      if (!plan.is_spare) each.fixes.push_back(render(plan, changed, shell));
    }
    changed = simulate(each.change(), std::move(changed));
    if (each.is_shared) each.framework.clear();
    if (each.ignored) {
      each.severity = Severity::note;
      // The GPUs that it kept from being judged are then not asked for either.
      if (each.library == driver_library().name || each.device) result.lacks_gpus = false;
    }
    if (each.is_error() && each.change().empty()) add_once(result.unfixed, each.summary);
  }
  std::stable_sort(result.diagnoses.begin(), result.diagnoses.end(),
                   [](const Diagnosis& a, const Diagnosis& b) { return a.severity < b.severity; });
  result.report.findings.assign(result.diagnoses.begin(), result.diagnoses.end());
  compute_status(result);
}

Finding finished(const Machine& machine, Diagnosis diagnosis, const Request& request) {
  diagnosis.ignored = contains(request.ignored, diagnosis.code);
  CheckResult result{.diagnoses = {std::move(diagnosis)}};
  finish(machine, request, result);
  return std::move(result.report.findings.front());
}

CheckResult diagnose(const Machine& machine, const Target& target, const Request& request,
                     Rules rules) {
  CheckResult result = judge_loading(machine, target, request, rules);
  finish(bounded_for_host(machine), request, result);
  return result;
}

std::optional<Diagnosis> first_error_about(Context context, Topic topics) {
  std::vector<Rule> rules(host_rules().begin(), host_rules().end());
  std::erase_if(rules, [&](const Rule& each) {
    return !overlap(each.about, topics) && !overlap(each.explains | each.outranks, Topic::presence);
  });
  const Diagnoses diagnoses = run_rules(context, rules).diagnoses;
  const Diagnosis* error =
      first_where(diagnoses, [](const Diagnosis& each) { return each.is_error(); });
  return error != nullptr ? std::optional(*error) : std::nullopt;
}

Finding explain_failed_load(const Machine& machine, const Target& target, const Library& library) {
  const Resolution resolution = resolve(machine, target);
  const Machine bounded = bounded_for_host(machine);
  const Context context{bounded, target, resolution};
  const Problem* problem = resolution.problem_stopping(library);
  if (problem == nullptr) return {};
  const Library& wanted = *problem->need.library;
  const bool may_be_the_gpu =
      &machine.platform() == &macos_platform || has_musl(machine)
          ? library.declared_files.empty()
          : wanted.role == Role::driver && override_places(machine, wanted).empty();
  if (auto reason = may_be_the_gpu ? first_error_about(context, Topic::presence) : std::nullopt) {
    reason->library = library.name;
    reason->looked_for = problem->looked_for;
    reason->searched = searched_places(machine, problem->attempts, &wanted);
    return finished(bounded, std::move(*reason));
  }
  Strings others;
  for (const Problem& other : resolution.problems) {
    if (&other != problem) others.push_back(other.subject());
  }
  return finished(bounded, std::move(explain_problems(context, others).front()));
}

}  // namespace cuload::impl
