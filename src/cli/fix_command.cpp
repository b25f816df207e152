#include <stdexcept>

#include "cli/commands.hpp"
#include "cli/open_machine.hpp"
#include "repair/repair.hpp"
#include "system/foreground.hpp"

namespace cuload::impl {
namespace {

bool ask(const std::string& question) {
  std::fputs(text("{} [y/N] ", question).c_str(), stderr);
  char line[256] = "";
  return std::fgets(line, sizeof line, stdin) != nullptr && fits_any(lower(trim(line)), "y yes") &&
         !was_interrupted();
}

}  // namespace

int fix_command(const Options& options) {
  if (!options.yes && !options.dry_run && !is_terminal(stdin)) {
    throw std::invalid_argument(
        "fix asks before it changes anything, and there is no terminal to ask at. Add --yes, or "
        "--dry-run to see the plan.");
  }
  // A program may be reading the report from standard output.
  const bool prints_text =
      format_of(options) == "text" || (!options.output.empty() && options.output != "-");
  const Dialogue dialogue{
      [&](const std::string& lines) {
        std::FILE* stream = prints_text ? stdout : stderr;
        std::fputs(lines.c_str(), stream);
        std::fflush(stream);
      },
      [&](const std::string& question) { return options.yes || ask(question); }};
  const auto [machine, request] = open_machine(options);
  if (options.undo) return undo_repair(machine, request, dialogue) ? exit_ok : exit_failed;

  Report report =
      options.dry_run
          ? show_repair(machine, request, dialogue).report
          : repair([&] { return open_machine(options).machine; }, request, dialogue).report;
  // What is left has been tried, so the report must not offer it again.
  for (Finding& finding : report.findings) {
    for (Fix& fix : finding.fixes) fix.is_automatic = fix.is_automatic && options.dry_run;
  }
  return deliver_report(report, options);
}

}  // namespace cuload::impl
