#include "diagnostics/diagnose.hpp"

#include <algorithm>

#include "diagnostics/fixes/place_fixes.hpp"
#include "diagnostics/rules/library/problems.hpp"
#include "diagnostics/run_rules.hpp"
#include "diagnostics/summary.hpp"
#include "machine/place.hpp"
#include "search/searched_places.hpp"
#include "targets/host_bounds.hpp"

namespace cuload::impl {

void add_diagnosis(const Machine& machine, Diagnosis diagnosis, CheckResult& result) {
  Finding& finding = diagnosis.finding;
  fit_to_place(machine, finding);
  if (finding.severity != Severity::note) result.change.extend(diagnosis.change);
  if (finding.severity == Severity::error && diagnosis.change.empty()) {
    result.unfixed.push_back(finding.summary);
  }
  result.report.findings.push_back(std::move(finding));
}

CheckResult diagnose(const Machine& machine, const Target& target, const DiagnoseOptions& options,
                     Rules more) {
  const Resolution resolution = resolve(machine, target);
  const Machine careful = bounded_for_host(machine);
  const Context context{careful, target, resolution, options.shell, options};
  std::vector<Rule> rules(all_rules().begin(), all_rules().end());
  rules.insert(std::find_if(rules.begin(), rules.end(),
                            [](const Rule& each) { return each.about != Topic::machine; }),
               more.begin(), more.end());
  RuleResults results = run_rules(context, rules);

  CheckResult result;
  result.report.not_checked = std::move(results.not_checked);
  for (Diagnosis& each : results.diagnoses) add_diagnosis(machine, std::move(each), result);
  summarize(context, options.level, result);
  return result;
}

Finding explain_failed_load(const Machine& machine, const Target& target, const Library& library) {
  const Resolution resolution = resolve(machine, target);
  const Machine careful = bounded_for_host(machine);
  const Context context{careful, target, resolution, user_shell(machine)};
  const Problem* problem = resolution.problem_stopping(library);
  if (problem == nullptr) return {};
  const Library& wanted = *problem->need.library;
  const bool may_be_the_gpu =
      &machine.platform() == &macos_platform || has_musl(machine)
          ? library.declared_files.empty()
          : wanted.role == Role::driver && override_places(machine, wanted).empty();
  if (may_be_the_gpu) {
    Diagnoses reasons = run_rules(context, presence_rules()).diagnoses;
    if (!reasons.empty()) {
      Finding& finding = reasons.front().finding;
      finding.library = library.name;
      finding.looked_for = problem->looked_for;
      finding.searched = searched_places(machine, problem->attempts, &wanted);
      return std::move(finding);
    }
  }
  Strings others;
  for (const Problem& other : resolution.problems) {
    if (&other != problem) others.push_back(other.subject());
  }
  Finding finding = std::move(explain_problems(context, others).front().finding);
  fit_to_place(machine, finding);
  return finding;
}

}  // namespace cuload::impl
