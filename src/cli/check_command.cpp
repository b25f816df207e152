#include "cli/commands.hpp"
#include "cli/session.hpp"
#include "diagnostics/render.hpp"

namespace cuload::impl {

int check_command(const Options& options) {
  Machine machine = reachable_machine(options);
  Target target = target_from(machine, options, Loader::cuload);
  const Level level = options.level.value_or(Level::compute);
  probe(machine, target, level, options);
  const Report report =
      diagnose(machine, target, {level, shell_from(machine, options), true}).report;

  const bool colour = is_terminal(stdout) && machine.variable("NO_COLOR").empty() &&
                      machine.variable("TERM") != "dumb";
  print(options.format == "json" ? render_json(report) : render_text(report, colour));
  if (report.status == Status::incomplete) return exit_misuse;
  return report.ok() ? exit_ok : exit_failed;
}

}  // namespace cuload::impl
