#include "check/try_plans.hpp"

#include "diagnostics/run_rules.hpp"
#include "plan/managers/project_file.hpp"
#include "support/lists.hpp"
#include "targets/packages/distribution.hpp"
#include "targets/packages/framework_target.hpp"
#include "targets/packages/pins.hpp"
#include "targets/packages/specifiers.hpp"

namespace cuload::impl {
namespace {

Diagnoses errors_by_list(Machine machine, int gpus) {
  machine.known = static_cast<Facts>(static_cast<unsigned>(Facts::packages) |
                                     static_cast<unsigned>(Facts::hardware));
  Diagnoses errors;
  for (Target& target : framework_targets(machine)) {
    target.gpus = gpus;
    append(errors, run_rules({machine, target, resolve(machine, target)}, all_rules()).diagnoses);
  }
  std::erase_if(errors, [](const Diagnosis& each) { return !each.is_error(); });
  return errors;
}

/// Returns a sentence on a package that stays, and whose requirement a new one no longer meets.
std::string broken_requirement(const Machine& before, const Machine& after) {
  const auto pin = first_pin(before, [&](const Pin& each) {
    const Package* will_be = first_where(after.packages.listed(), [&](const Package& listed) {
      return listed.name == each.wanted.name;
    });
    if (will_be == nullptr || each.is_broken ||
        satisfies(will_be->version, each.wanted.specifier)) {
      return false;
    }
    const auto holder = installed_wheel(after, each.holder.name);
    return holder && !holder->listed && !is_project(before, *holder) &&
           installed_wheel(before, each.wanted.name);
  });
  return pin ? text("{} {} requires {}{}.", pin->holder.name, pin->holder.version, pin->wanted.name,
                    pin->wanted.specifier)
             : "";
}

}  // namespace

std::string flaw_of(const Machine& before, const Machine& after, int gpus, const Diagnosis& fault) {
  if (after.packages.listed().empty()) return {};
  const Diagnoses known = errors_by_list(before, gpus);
  for (const Diagnosis& error : errors_by_list(after, gpus)) {
    const bool stays = error.is_same(fault) && error.framework == fault.framework;
    // A new build words a fault of the machine anew, and that is no new fault.
    if (stays || !any_where(known, [&](const Diagnosis& each) {
          return each.code == error.code && each.package == error.package &&
                 (each.is_same(error) || error.code != fault.code);
        })) {
      return error.summary;
    }
  }
  return broken_requirement(before, after);
}

void drop_unsound_plans(const Machine& machine, int gpus, Diagnoses& diagnoses) {
  for (Diagnosis& diagnosis : diagnoses) {
    Plans sound;
    std::string flaw;
    bool needs_spare = false;
    for (Plan plan : diagnosis.plans) {
      const std::string own = plan.all<Install>().empty() ? "" : machine.files.if_recorded([&] {
        return flaw_of(machine, simulate(plan, machine), gpus, diagnosis);
      });
      plan.is_spare = plan.is_spare && !needs_spare;
      needs_spare = !own.empty() && !plan.is_spare;
      if (own.empty()) {
        const auto fitted = machine.files.if_recorded(
            [&] { return std::optional(fitted_to_project(machine, plan)); });
        sound.push_back(fitted.value_or(plan));
      }
      if (flaw.empty()) flaw = own;
    }
    if (sound.empty() && !flaw.empty()) {
      sound = {
          advice("Give it an environment of its own. Replacing it here would not do: " + flaw)};
    }
    diagnosis.plans = std::move(sound);
  }
}

}  // namespace cuload::impl
