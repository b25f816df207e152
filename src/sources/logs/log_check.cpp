#include "sources/logs/log_check.hpp"

#include <stdexcept>
#include <utility>

#include "catalog/log_messages.hpp"
#include "diagnostics/rules/host/container_runtime.hpp"
#include "diagnostics/summary.hpp"
#include "machine/python.hpp"
#include "search/inspect.hpp"
#include "sources/logs/file_check.hpp"
#include "sources/logs/subjects.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"
#include "targets/packages/framework_target.hpp"

namespace cuload::impl {
namespace {

Strings names_of(const std::vector<Need>& needs) {
  Strings names;
  for (const Need& need : needs) names.emplace_back(need.library->name);
  return names;
}

Strings spellings_of(const std::vector<Need>& needs) {
  Strings spellings;
  for (const Need& need : needs) {
    spellings.push_back(
        text("{}{}{}", need.library->name, need.version.known() ? "=" : "", need.version.str()));
  }
  return spellings;
}

bool hold_together(const Strings& needs, const std::string& cuda) {
  try {
    stated_target(needs, cuda);
    return true;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

/// Returns whether the framework asks for each library that the log names, in the major that it
/// names.
bool asks_for_all(const Machine& machine, const Resolution& resolution, const LoggedError& error) {
  return !any_where(error.needs, [&](const Need& need) {
    const Resolved* resolved = resolution.find(*need.library);
    return resolved == nullptr ||
           (need.version.known() && resolved->need.version.known() &&
            resolved->need.version.major != need.version.major) ||
           names_for(need, resolution.cuda, machine.platform()).empty();
  });
}

/// The installed framework whose fault the log's may be. One process often runs several, so one
/// that has trouble with those libraries comes before the one that the log speaks of.
const Framework* framework_to_judge(const Machine& machine, const LoggedError& error) {
  const Framework* named = nullptr;
  const Framework* troubled = nullptr;
  for (const Target& target : framework_targets(machine)) {
    const Framework* framework = target.package().framework;
    const bool is_named = error.framework != nullptr && error.framework->name == framework->name;
    const Resolution resolution =
        resolve(machine, is_named ? requiring(target, error.needs) : target);
    if (target.package().has_cuda ? !asks_for_all(machine, resolution, error) : !is_named) continue;
    if (is_named) named = framework;
    const bool has_trouble = any_where(error.needs, [&](const Need& need) {
      return resolution.problem_about(std::string(need.library->name)) != nullptr;
    });
    if (has_trouble && (is_named || troubled == nullptr)) troubled = framework;
  }
  return troubled != nullptr ? troubled : named;
}

/// One check serves the errors of one program whose libraries can belong to one CUDA.
std::vector<std::vector<LoggedError>> group_errors(const LogReading& reading) {
  std::vector<std::vector<LoggedError>> groups;
  for (LoggedError error : reading.errors) {
    if (error.causes.empty() && !groups.empty()) continue;
    // A release that the catalogue lacks is looked for by its name, and no other stands in for it.
    if (const auto known = identify(error.unloaded);
        known && known->major() >= 0 && cuda_majors_of(*known->library, known->major()).empty()) {
      std::erase_if(error.needs, [&](const Need& need) { return need.library == known->library; });
    }
    auto* group = first_where(groups, [&](const std::vector<LoggedError>& each) {
      Strings needs = spellings_of(error.needs);
      for (const LoggedError& other : each) append(needs, spellings_of(other.needs));
      const LoggedError& first = each.front();
      return !error.needs.empty() && !first.needs.empty() && first.package == error.package &&
             first.binary == error.binary && first.framework == error.framework &&
             hold_together(needs, "");
    });
    (group != nullptr ? *group : groups.emplace_back()).push_back(std::move(error));
  }
  return groups;
}

bool is_of_build(const LoggedError& error) {
  return !error.causes.empty() && find_code(error.causes.front()).topic == Topic::toolchain;
}

bool accounts_for(const Finding& finding, const LoggedError& error) {
  if (finding.severity != Severity::note && contains(error.causes, finding.code)) return true;
  if (finding.severity != Severity::error || error.causes.empty()) return false;
  if (is_of_build(error)) return is_about(finding, Topic::toolchain);
  if (finding.library == driver_library().name || finding.device) return error.concerns_gpu;
  if (!finding.package.empty() &&
      replace_all(finding.package, "-", "_").starts_with(error.package)) {
    return !error.package.empty();
  }
  // A library that returned a status was there, and loaded.
  return (!error.needs.empty() || !error.unloaded.empty()) &&
         (error.status.empty() || !has_code(finding, "library-not-installed"));
}

class LogChecker {
 public:
  LogChecker(const Machine& machine, const LogReading& reading, const Request& asked,
             const std::function<CheckResult(Request)>& run)
      : machine_(machine), reading_(reading), asked_(asked), run_(run) {}

  LogCheckResult check() && {
    whole_.result.report.level = Level::files;
    whole_.result.report.loader = "system";
    const auto groups = group_errors(reading_);
    for (const std::vector<LoggedError>& group : groups) {
      const bool was_checked = check_group(group);
      if (&group == groups.data()) whole_.was_checked = was_checked;
      if (!was_checked) leave_unchecked(text("the cause of this: {}", group.front().line));
    }
    if (reading_.is_partial) {
      leave_unchecked("some of the log's errors: it has more kinds than cuload's limit");
    }
    compute_status(whole_.result);
    return std::move(whole_);
  }

 private:
  void leave_unchecked(std::string what) {
    whole_.result.report.not_checked.push_back(std::move(what));
    whole_.result.incomplete = true;
  }

  /// Returns false if this machine has nothing that the errors can be held against.
  bool check_group(const std::vector<LoggedError>& group) {
    LoggedError all = group.front();
    for (const LoggedError& error : group) {
      for (const Need& need : error.needs) all.add_need(need);
      all.concerns_gpu = all.concerns_gpu || error.concerns_gpu;
    }
    if (auto fault = contains(all.causes, "container-runtime-missing")
                         ? container_runtime_fault(machine_)
                         : std::nullopt) {
      add_finding(finished(machine_, std::move(*fault), asked_));
      whole_.is_shown = true;
      return true;
    }
    std::optional<CheckResult> result = check_named_target(all);
    const bool is_of_target = result.has_value();
    if (!result) result = check_libraries(all);
    // A build may want any header or feature, so one that works here does not clear it.
    bool was_checked = result && (!is_of_build(all) || shows(*result, all));
    for (const LoggedError& error : group) {
      const bool is_shown = result && shows(*result, error);
      whole_.is_shown = whole_.is_shown || is_shown;
      if (!is_shown && !(result && has_judged_file(result->report, error))) {
        was_checked = check_file(error, is_of_target) || was_checked;
      }
    }
    if (result) add(std::move(*result));
    return was_checked;
  }

  static bool shows(const CheckResult& result, const LoggedError& error) {
    return any_where(result.report.findings,
                     [&](const Finding& each) { return accounts_for(each, error); });
  }

  [[nodiscard]] Request check_of(const LoggedError& error) const {
    Request check = asked_;
    check.required = error.needs;
    check.only = names_of(error.needs);
    if (!error.concerns_gpu && !asked_.gpus) check.gpus = 0;
    // Where the log names no library, any of the target's may be meant.
    if (error.needs.empty() && !error.concerns_gpu) check.only.reset();
    if (!is_trusted(error.site) || !is_trusted(error.binary)) check.usual_level = Level::files;
    return check;
  }

  /// A stranger's log must not choose code for this user to run.
  [[nodiscard]] bool is_trusted(const std::string& path) const {
    const Entry& entry = machine_.files.entry(path);
    return !entry.exists() ||
           (open_to_all(machine_, entry.real_path).empty() &&
            (entry.node.owner == 0 || entry.node.owner == machine_.host.identity.user));
  }

  std::optional<CheckResult> try_target(Request check, const std::string& target) const {
    check.target = target;
    check.loader.clear();
    try {
      return run_(check);
    } catch (const std::invalid_argument&) {
      return std::nullopt;
    }
  }

  /// Triton and the frameworks other than PyTorch compile without nvcc.
  [[nodiscard]] std::optional<CheckResult> check_build(const LoggedError& error) const {
    Request check = check_of(error);
    if (error.package == "triton") return try_target(check, error.package);
    if (error.framework != nullptr && error.framework->name != "torch") return std::nullopt;
    check.builds = true;
    return try_target(check, "");
  }

  /// Checks what the user names, else the program, the package or the framework that the log does.
  [[nodiscard]] std::optional<CheckResult> check_named_target(const LoggedError& error) const {
    Request check = check_of(error);
    if (asked_.states_needs()) return run_(check);
    if (is_of_build(error)) return check_build(error);
    if (contains(error.causes, "container-runtime-missing")) return std::nullopt;
    const bool is_extension = !error.package.empty() && !is_framework_package(error.package);
    Request whole = check;
    whole.only.reset();
    if (site_holding(error.binary).empty() && machine_.files.is_file(error.binary)) {
      if (auto result = try_target(whole, error.binary)) return result;
    }
    std::optional<CheckResult> of_package;
    if (is_extension &&
        (is_extension_package(error.package) || !error.symbol.empty() || !error.unloaded.empty())) {
      of_package = try_target(whole, error.package);
    }
    if (of_package && (shows(*of_package, error) || error.needs.empty())) return of_package;
    const bool blames_extension = !error.causes.empty() && error.needs.empty() &&
                                  error.causes.front().starts_with("built-for-other");
    if (blames_extension && !is_extension && !framework_targets(machine_).empty()) {
      return try_target(whole, "");
    }
    const Framework* framework = framework_to_judge(machine_, error);
    if (framework == nullptr || (blames_extension && is_extension)) return of_package;
    return try_target(check, std::string(framework->name));
  }

  /// Checks the log's libraries, as the system's loader finds them, and the GPUs.
  [[nodiscard]] std::optional<CheckResult> check_libraries(const LoggedError& error) const {
    if (error.needs.empty() && !error.concerns_gpu) return std::nullopt;
    Request check = check_of(error);

    const std::string cuda = Version{reading_.version_of(logs::runtime_version_label).major}.str();
    if (error.needs.empty() && cuda.empty()) return run_(check);
    check.loader = "system";
    check.needs = error.needs.empty() ? Strings{"cudart"} : spellings_of(error.needs);
    check.cuda = hold_together(check.needs, cuda) ? cuda : "";
    if (!hold_together(check.needs, check.cuda)) check.needs = names_of(error.needs);
    return run_(check);
  }

  [[nodiscard]] bool has_judged_file(const Report& report, const LoggedError& error) const {
    const auto known = identify(error.unloaded);
    const Platform& platform = machine_.platform();
    // Its name tells nothing of a file of another system.
    if (!known || error.unloaded.ends_with(".dll") != machine_.is_windows()) {
      return known.has_value();
    }
    if (known->library == &driver_library()) return report.driver.health != Health::unchecked;
    const std::string name = platform.folded(error.unloaded);
    const std::string names = known->suffix.known() ? text("{0} {0}.*", name) : name;
    return any_where(report.libraries, [&](const LibraryInfo& each) {
      const bool is_beside = known->part != nullptr || !known->library->shipped_with.empty();
      return each.name == family_of(*known->library).name &&
             (is_beside || fits_any(platform.folded(file_name(each.path)), names));
    });
  }

  /// Returns false for a file that only a package's own search would find.
  bool check_file(const LoggedError& error, bool has_own_search) {
    const std::string& name = error.unloaded;
    const bool is_common = fits_any(
        lower(name), machine_.is_windows() ? logs::system_wide_dlls : logs::system_wide_files);
    if (!is_common || logged_kind_of(name) == nullptr) return false;
    std::optional<Diagnosis> finding = check_file_named(machine_, name);
    if (finding && !(has_own_search && has_code(*finding, "library-not-on-search-path"))) {
      whole_.is_shown = true;
      add_finding(finished(machine_, std::move(*finding), asked_));
    }
    if (whole_.result.report.target.empty() && !has_report_) whole_.result.report.target = name;
    return true;
  }

  void add_finding(Finding finding) {
    std::vector<Finding>& findings = whole_.result.report.findings;
    if (!any_where(findings, [&](const Finding& each) {
          return each.code == finding.code && each.summary == finding.summary;
        })) {
      findings.push_back(std::move(finding));
    }
  }

  /// The layers are those of the first report, with the libraries of the others.
  void add(CheckResult part) {
    CheckResult& whole = whole_.result;
    std::vector<Finding> findings = std::move(part.report.findings);
    if (!std::exchange(has_report_, true)) {
      part.report.findings = std::move(whole.report.findings);
      std::swap(whole, part);
    }
    for (Finding& finding : findings) add_finding(std::move(finding));
    for (const LibraryInfo& library : part.report.libraries) {
      if (!any_where(whole.report.libraries, [&](const LibraryInfo& each) {
            return each.name == library.name && each.path == library.path;
          })) {
        whole.report.libraries.push_back(library);
      }
    }
    for (const std::string& item : part.report.not_checked) {
      add_once(whole.report.not_checked, item);
    }
    whole.incomplete = whole.incomplete || part.incomplete;
    whole.lacks_gpus = whole.lacks_gpus || part.lacks_gpus;
  }

  const Machine& machine_;
  const LogReading& reading_;
  const Request& asked_;

  const std::function<CheckResult(Request)>& run_;
  bool has_report_ = false;
  LogCheckResult whole_;
};

}  // namespace

std::string python_of_log(const Machine& machine, const LogReading& reading) {
  const LoggedError* error =
      first_where(reading.errors, [](const LoggedError& each) { return !each.site.empty(); });
  if (error == nullptr || !machine.files.is_folder(error->site)) return {};
  const std::string site = machine.files.absolute(error->site);
  if (any_where(active_sites(machine), [&](const std::string& each) {
        return machine.files.real_path(each) == machine.files.real_path(site);
      })) {
    return {};
  }
  // The folders of --user and of Debian's pip lie apart from their interpreter.
  const std::string prefix = prefix_of_site(machine, site);
  const std::string versioned = file_name(parent_of(site));
  for (const std::string& python : {path_in(prefix, "bin/" + versioned), python_in(machine, prefix),
                                    find_on_path(machine, versioned), "/usr/bin/" + versioned}) {
    Machine chosen = machine;
    chosen.python = python;
    if (machine.files.is_file(python) &&
        any_where(active_sites(chosen), [&](const std::string& each) {
          return machine.files.real_path(each) == machine.files.real_path(site);
        })) {
      return python;
    }
  }
  return {};
}

std::string sign_of_other_machine(const Machine& machine, const LogReading& reading) {
  const Platform* platform = reading.machine.platform;
  if (platform != nullptr && platform != &machine.platform()) {
    return text("it was written on {}", platform == &windows_platform ? "Windows" : "Linux");
  }
  // A snapshot has masked the user's home, and keeps few folders.
  const LoggedError* error = first_where(reading.errors, [&](const LoggedError& each) {
    return is_absolute(each.site) && !machine.files.is_replay() && !machine.files.exists(each.site);
  });
  return error != nullptr ? text("there is no {} here", error->site) : "";
}

LogCheckResult check_for_log(const Machine& machine, const LogReading& reading,
                             const Request& asked, const std::function<CheckResult(Request)>& run) {
  return LogChecker(machine, reading, asked, run).check();
}

}  // namespace cuload::impl
