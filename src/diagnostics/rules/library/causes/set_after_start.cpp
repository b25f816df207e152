#include "diagnostics/rules/library/cause.hpp"
#include "support/lists.hpp"

namespace cuload::impl {

std::optional<Cause> set_after_start(const FailedSearch& search) {
  const Machine& machine = search.machine;
  const std::string now = machine.variables.get(machine.path_variable());
  if (now == machine.variables.loader_path()) return std::nullopt;
  const Plan restart{"Set it before the program starts.",
                     {SetVariable{now.empty() ? SetVariable::Kind::unset : SetVariable::Kind::set,
                                  machine.path_variable(),
                                  {now}}}};
  const Resolution restarted = resolve(simulate(restart, machine), search.context.target);
  if (restarted.problem_about(search.problem.subject()) != nullptr) return std::nullopt;
  Strings evidence{search.fault.sentence(), text("at start it was '{}'; now it is '{}'",
                                                 machine.variables.loader_path(), now)};
  append(evidence, search.who_asked());
  return Cause(
      make_diagnosis("variable-set-after-start",
                     "LD_LIBRARY_PATH was changed after this process started, and the system's "
                     "loader reads it only at the start.",
                     evidence),
      restart);
}

}  // namespace cuload::impl
