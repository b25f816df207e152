#include "cli/session.hpp"

#include "probe/isolated.hpp"
#include "probe/observe.hpp"
#include "search/installed_target.hpp"
#include "search/survey.hpp"
#include "system/watchdog.hpp"

namespace cuload::impl {
namespace {

constexpr std::chrono::milliseconds longest_wait_for_folder{5000};

std::chrono::milliseconds timeout_of(const Options& options) {
  return std::chrono::ceil<std::chrono::milliseconds>(
      std::chrono::duration<double>(options.timeout_seconds));
}

void show_on_one_line(std::string_view line) {
  std::fputs(text("\r\x1b[K{}", printable(line.substr(0, 78))).c_str(), stderr);
}

}  // namespace

Machine reachable_machine(const Options& options) {
  Machine machine = Machine::live();
  const auto touch = [](const std::string& folder) { read_node(folder + "/."); };
  for (const std::string& folder :
       those_that_hang(folders_in_variables(machine), touch,
                       std::min(timeout_of(options), longest_wait_for_folder))) {
    machine.avoid(folder);
  }
  return machine;
}

Target target_from(const Machine& machine, const Options& options, Loader default_loader) {
  Target target = options.target.empty()
                      ? stated_target(options.needs, options.cuda)
                      : installed_target(machine, options.target, options.python);
  if (options.target.empty()) {
    target.loader = options.loader.empty()       ? default_loader
                    : options.loader == "system" ? Loader::system
                                                 : Loader::cuload;
  }
  target.gpus = options.gpus;
  return target;
}

Shell shell_from(const Machine& machine, const Options& options) {
  return find_shell(options.shell).value_or(user_shell(machine));
}

void probe(Machine& machine, Target& target, Level level, const Options& options) {
  const bool shows_progress =
      level != Level::files && is_terminal(stderr) && machine.variable("TERM") != "dumb";
  const Announce show = [&](const Progress& progress) {
    if (shows_progress) {
      show_on_one_line(text("{}{}: {}",
                            progress.device >= 0 ? text("GPU {}, ", progress.device) : "",
                            progress.step, progress.call));
    }
  };
  observe(machine, target, level, [&](Job job, Observations& observed) {
    // The child would hang in a folder that does not answer.
    Machine safe = machine;
    for (const std::string& folder : machine.avoided()) {
      safe = cured(safe, dropping(safe, "LD_LIBRARY_PATH", folder));
    }
    run_isolated(
        {{program_path(), std::string(probe_argument)}, safe.environment, timeout_of(options)},
        std::move(job), observed, show);
  });
  if (shows_progress) show_on_one_line("");
}

}  // namespace cuload::impl
