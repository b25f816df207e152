#include "cli/session.hpp"

#include <stdexcept>

#include "cli/streams.hpp"
#include "diagnostics/judge_packages.hpp"
#include "diagnostics/judge_toolchain.hpp"
#include "machine/hardware.hpp"
#include "machine/python.hpp"
#include "probe/imports.hpp"
#include "probe/isolated.hpp"
#include "probe/observe.hpp"
#include "probe/tiny_build.hpp"
#include "sources/assumed_gpu.hpp"
#include "sources/image.hpp"
#include "support/lists.hpp"
#include "targets/packages/extension.hpp"
#include "targets/packages/find_targets.hpp"
#include "targets/packages/framework_target.hpp"

namespace cuload::impl {
namespace {

bool can_show_progress() { return is_terminal(stderr) && current_variable("TERM") != "dumb"; }

void show_on_one_line(std::string_view line) {
  std::fputs(text("\r\x1b[K{}", printable(line.substr(0, 78))).c_str(), stderr);
}

Machine open_root(const Options& options, Strings& not_checked) {
  const auto quote_word = [](std::string_view word) {
    return quote(user_shell(Machine::live()), word);
  };
  // The image keeps this, and may have to pass through a layer again.
  const ShowProgress show = [shows = can_show_progress(),
                             is_shown = std::make_shared<bool>()](std::string_view line) {
    if (shows && (*is_shown || !line.empty())) show_on_one_line(line);
    *is_shown = !line.empty();
  };
  try {
    Image image = open_image(options.root, quote_word, show);
    show("");
    not_checked = std::move(image.not_checked);
    return std::move(image.machine);
  } catch (...) {
    show("");
    throw;
  }
}

/// Tab completion gives the paths of this machine, and the options want the image's.
void point_out_host_paths(const Machine& image, const Options& options) {
  for (const std::string& typed : {options.request.target, options.request.python}) {
    const std::string hint = hint_for_host_path(image, options.root, typed);
    if (!hint.empty()) throw std::invalid_argument(hint);
  }
  for (const std::string& assignment : options.assignments) {
    for (const std::string& entry :
         image.variables.entries_of(assignment.substr(assignment.find('=') + 1))) {
      const std::string hint = hint_for_host_path(image, options.root, entry);
      if (!hint.empty()) complain(hint);
    }
  }
}

/// All of a mount dies together, and each of its paths would cost another wait.
void keep_from_dead_folders(Machine& machine, const Strings& hung_paths) {
  for (const std::string& path : hung_paths) {
    const std::string mount = mount_holding(machine, path).folder;
    machine.files.avoid(mount == "/" ? path : mount);
  }
}

/// run_check's RPATH is for its own start, and must not steer what NVIDIA's libraries open.
/// The loader of an old glibc, such as 2.17, crashes on being told so; there the RPATH stays.
Isolation isolation_in(const Environment& environment, std::chrono::milliseconds patience) {
  const Strings direct{program_path(), std::string(probe_argument)};
  const BinaryInfo elf = read_binary(File(direct.front()));
  if (!elf.rpath) return {direct, environment, patience};
  Strings without_rpath{elf.interpreter, "--inhibit-rpath", ""};
  append(without_rpath, direct);
  return {without_rpath, environment, patience, direct};
}

std::optional<Snapshot> open_snapshot(const std::string& path) {
  if (path.empty()) return std::nullopt;
  const std::string bytes = read_user_file(path, limits::snapshot_bytes, "a snapshot");
  try {
    return read_snapshot(bytes);
  } catch (const std::invalid_argument& reason) {
    throw std::invalid_argument(text("{} {}", path, reason.what()));
  }
}

/// What the probe saw of the driver and the GPUs holds for any needs, and the rest does not.
Observations of_hardware_only(Observations observed) {
  const auto needs_library = [](const std::string& step) {
    return fits_any(step, "load runtime cublas cudnn nccl import build");
  };
  std::erase_if(observed.failures,
                [&](const StepFailure& each) { return needs_library(each.step); });
  for (ObservedDevice& device : observed.devices) std::erase_if(device.verified, needs_library);
  observed.mapped.clear();
  observed.not_checked.clear();
  return observed;
}

/// How many GPUs are wanted makes no difference to the probe, so long as any is.
bool probes_alike(Request one, Request other) {
  for (Request* each : {&one, &other}) each->gpus = std::min(each->gpus.value_or(1), 1);
  return one == other;
}

Request filled_in(Request asked, const Request& saved) {
  if (!asked.states_needs()) {
    asked.target = saved.target;
    asked.cuda = saved.cuda;
    asked.needs = saved.needs;
    if (asked.loader.empty()) asked.loader = saved.loader;
  }
  if (asked.python.empty()) asked.python = saved.python;
  asked.imports = asked.imports || (saved.imports && asked.target == saved.target);
  asked.builds = asked.builds || (saved.builds && asked.target == saved.target);
  if (asked.assumed_drivers.empty() && asked.assumed_gpus.empty()) {
    asked.assumed_drivers = saved.assumed_drivers;
    asked.assumed_gpus = saved.assumed_gpus;
    if (!asked.gpus) asked.gpus = saved.gpus;
  }
  return asked;
}

}  // namespace

Session::Session(const Options& options)
    : request(options.request),
      options_(options),
      snapshot_(open_snapshot(options.from)),
      machine_(snapshot_              ? snapshot_->machine
               : options.root.empty() ? Machine::live()
                                      : open_root(options, left_out_)) {
  if (!options.root.empty()) point_out_host_paths(machine_, options);
  for (const std::string& assignment : options.assignments) {
    const size_t equals = assignment.find('=');
    machine_.variables.set(assignment.substr(0, equals), assignment.substr(equals + 1));
    if (assignment.starts_with("PATH=") && !snapshot_) machine_.path_chooses_python = true;
  }
  if (is_of_windows(shell()) != machine_.is_windows()) {
    throw std::invalid_argument(
        text("Commands for this machine are written for {}.",
             machine_.is_windows() ? "powershell or cmd" : "bash, zsh, sh or fish"));
  }
  if (snapshot_) request = filled_in(request, snapshot_->request);
  keep_from_dead_folders(machine_, options.hung_paths);
  // An image has no GPU of its own.
  if (!options.root.empty() && !assumes() && !request.gpus) request.gpus = 0;
  if (request.python.empty()) return;
  machine_.python = python_meant_by(machine_, request.python);
  if (machine_.python.empty()) {
    throw std::invalid_argument(text("{} is not a Python interpreter{}.", request.python,
                                     snapshot_ ? " that the snapshot has" : ""));
  }
}

Shell Session::shell() const { return find_shell(options_.shell).value_or(user_shell(machine_)); }

bool Session::assumes() const {
  return !request.assumed_drivers.empty() || !request.assumed_gpus.empty();
}

void Session::prepare(StatedNeeds usual, Level default_level) {
  if (machine_.python.empty()) machine_.python = python_for(machine_, request);
  FoundTargets found = find_targets(machine_, request, usual);
  packages_ = std::move(found.packages);
  unjudged_ = std::move(found.unjudged);
  toolchain_ = find_toolchain(machine_, request, found.judged, packages_);
  std::vector<Target>& targets = found.judged;
  for (Target& target : targets) target = requiring(std::move(target), required);
  const bool is_replay = snapshot_ && probes_alike(request, snapshot_->request) &&
                         options_.assignments.empty() &&
                         options_.level.value_or(Level::compute) >= snapshot_->level &&
                         snapshot_->observations.size() == targets.size();
  const bool runs_code = !snapshot_ && options_.root.empty() && !assumes();
  level_ = is_replay   ? snapshot_->level
           : runs_code ? options_.level.value_or(default_level)
                       : Level::files;
  if (snapshot_ && !snapshot_->observations.empty()) {
    const Observations& saved = snapshot_->observations.front();
    // Another variable may be just what changes the driver's answer.
    const bool may_differ = any_where(options_.assignments, [&](const std::string& each) {
      return !saved.driver_works() || each.starts_with("CUDA_VISIBLE_DEVICES=");
    });
    if (!may_differ) machine_.observed = of_hardware_only(saved);
    machine_.observed.installed_uuids = saved.installed_uuids;
  }

  for (const Assumption& assumption :
       parse_assumptions(request.assumed_drivers, request.assumed_gpus)) {
    const Machine assumed = assuming(machine_, assumption, targets.front().gpus);
    for (const Target& target : targets) scenarios_.push_back({assumed, target, assumption.str()});
  }
  for (size_t index = 0; index < targets.size() && !assumes(); ++index) {
    scenarios_.push_back({machine_, targets[index]});
    if (is_replay) scenarios_.back().machine.observed = snapshot_->observations[index];
  }
  for (Scenario& scenario : scenarios_) {
    if (runs_code) {
      probe(scenario);
    } else {
      observe(scenario.machine, scenario.target, Level::files, {});
    }
  }
  if (request.imports && runs_code) import_all();
  if (request.builds && runs_code && level_ != Level::files) {
    Machine& machine = scenarios_.front().machine;
    try_build(machine, std::get<Toolchain>(toolchain_.target.subject),
              level_ == Level::compute && !machine.observed.devices.empty(), options_.timeout(),
              machine.observed);
  }
}

void Session::import_all() {
  Observations& observed = scenarios_.front().machine.observed;
  for (const Scenario& scenario : scenarios_) {
    if (const Framework* framework = scenario.target.package().framework) {
      try_import(machine_, std::string(framework->name), {}, std::string(framework->name),
                 options_.timeout(), observed);
    }
  }
  for (const Target& package : packages_) {
    const Extension& extension = *package.package().extension;
    // A module that links to a framework counts on the script to have imported that.
    Strings first;
    for (const Target& framework : extension.frameworks) {
      first.emplace_back(framework.package().framework->name);
    }
    const std::string module = main_module(extension.distribution);
    if (module.empty()) continue;
    try_import(machine_, extension.name(), first, module, options_.timeout(), observed);
  }
}

CheckResult Session::judge(DiagnoseOptions options) const {
  options.level = level_;
  options.shell = shell();
  CheckResult result = diagnose_all(scenarios_, unjudged_, options);
  judge_packages(scenarios_.front().machine, packages_, options, result);
  judge_toolchain(scenarios_.front().machine, scenarios_.front().target, toolchain_, options,
                  result);
  if (!is_path(machine_, request.target) || !packages_.empty() ||
      !result.report.frameworks.empty()) {
    result.report.python = active_python(machine_);
  }
  if (!request.states_needs() && result.report.frameworks.empty() && packages_.empty()) {
    mention_working_driver(result.report);
  }
  append(result.report.not_checked, left_out_);
  if (!options_.root.empty() && !assumes() &&
      !machine_.variables.get("NVIDIA_REQUIRE_CUDA").empty()) {
    result.report.not_checked.emplace_back(
        "the image's NVIDIA_REQUIRE_CUDA: name a driver with --assume-driver");
  }
  ignore_findings(result, options_.ignored);
  return result;
}

void Session::probe(Scenario& scenario) const {
  const bool shows_progress = level_ != Level::files && can_show_progress();
  const Announce show = [&](const Progress& progress) {
    if (shows_progress) {
      show_on_one_line(text("{}{}: {}",
                            progress.device >= 0 ? text("GPU {}, ", progress.device) : "",
                            progress.step, progress.call));
    }
  };
  observe(scenario.machine, scenario.target, level_, [&](Job job, Observations& observed) {
    // The child would hang in a folder that does not answer.
    Machine safe = machine_;
    for (const std::string& folder : machine_.files.avoided()) {
      safe = with(safe, dropping(safe, safe.path_variable(), folder));
    }
    run_isolated(isolation_in(safe.variables.all, options_.timeout()), std::move(job), observed,
                 show);
  });
  if (shows_progress) show_on_one_line("");
}

}  // namespace cuload::impl
