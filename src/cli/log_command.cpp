// explain --log: reads a pasted error, and checks this machine for just that.
#include <stdexcept>

#include "catalog/finding_codes.hpp"
#include "catalog/messages.hpp"
#include "cli/commands.hpp"
#include "cli/session.hpp"
#include "diagnostics/json.hpp"
#include "diagnostics/log_reader.hpp"
#include "diagnostics/render.hpp"
#include "search/framework_target.hpp"
#include "support/limits.hpp"
#include "support/lists.hpp"

namespace cuload::impl {
namespace {

Strings library_names(const LogReading& reading) {
  Strings names;
  for (const Need& need : reading.needs) names.emplace_back(need.library->name);
  return names;
}

/// Whether the log's framework is here, and asks for all that the log names.
bool speaks_for_log(const Machine& machine, const LogReading& reading) {
  const auto target = reading.framework != nullptr
                          ? framework_target(machine, reading.framework->name)
                          : std::nullopt;
  if (!target) return false;
  const Outcome outcome = resolve(machine, *target);
  return !target->install.has_cuda || !any_where(reading.needs, [&](const Need& need) {
    return outcome.find(*need.library) == nullptr;
  });
}

/// As much of the log's versions as can hold together.
void state_needs(const LogReading& reading, Question& question) {
  Strings versioned;
  for (const Need& need : reading.needs) {
    versioned.push_back(
        text("{}{}{}", need.library->name, need.version.known() ? "=" : "", need.version.str()));
  }
  if (versioned.empty() && reading.concerns_gpu) versioned = {"cudart"};
  const std::string cuda = Version{reading.version_of(runtime_version_label).major}.str();
  question.loader = "system";
  question.target.clear();
  for (const auto& [needs, version] :
       {std::pair(versioned, cuda), std::pair(versioned, std::string()),
        std::pair(library_names(reading), std::string())}) {
    question.needs = needs;
    question.cuda = version;
    try {
      stated_target(needs, version);
      return;
    } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch): less is tried next.
    }
  }
}

std::string what_it_says(const LogReading& reading) {
  Strings versions;
  for (const auto& [label, version] : reading.versions)
    versions.push_back(text("{} {}", label, version.str()));
  Strings libraries;
  for (const Need& need : reading.needs) libraries.push_back(describe(need, {}));
  const std::pair<std::string_view, std::string> rows[] = {
      {"framework", reading.framework != nullptr ? std::string(reading.framework->title) : ""},
      {"library", join(libraries, ", ")},
      {"file", join(reading.files, ", ")},
      {"symbol", reading.symbol},
      {"status", reading.status},
      {"versions", join(versions, ", ")}};
  std::string out = text("The log says: {}\n", reading.line);
  for (const auto& [label, value] : rows) {
    if (!value.empty()) out += text("  {:<10} {}\n", label, value);
  }
  return out + "\n";
}

std::string allowed_causes(const Strings& causes) {
  std::string out = "\nThis machine does not show that fault. The message allows these causes:\n";
  for (const std::string& code : causes) {
    out += text("  {}\n{}", code, wrapped(find_finding_code(code)->meaning, "      "));
  }
  return out + "Run run_check where it failed: in the same shell, environment and container.\n";
}

OrderedJson reading_json(const LogReading& reading) {
  OrderedJson versions = OrderedJson::object();
  for (const auto& [label, version] : reading.versions) versions[label] = version.str();
  return {{"line", reading.line},
          {"framework",
           or_null(reading.framework != nullptr ? std::string(reading.framework->name) : "")},
          {"libraries", library_names(reading)},
          {"files", reading.files},
          {"symbol", or_null(reading.symbol)},
          {"status", or_null(reading.status)},
          {"versions", versions},
          {"possible_causes", reading.causes}};
}

}  // namespace

int log_command(const Options& options) {
  const LogReading reading = read_log(read_user_file(options.log, limits::log_bytes, "a log"));
  if (reading.line.empty()) {
    throw std::invalid_argument(
        text("{} has no error of CUDA's, or of loading its libraries, that cuload knows.",
             options.log == "-" ? "The input" : options.log));
  }
  Session session(options);
  Question& question = session.question;
  if (!options.question.states_needs()) {
    if (speaks_for_log(session.machine(), reading)) {
      if (question.states_needs() || framework_targets(session.machine()).size() > 1) {
        question.target = reading.framework->name;
      }
    } else if (!has_text(question.target, "/") &&
               (!reading.needs.empty() || reading.version_of(runtime_version_label).known())) {
      // A snapshot that was taken for a program knows that program's own search.
      state_needs(reading, question);
    }
  }
  if (!reading.concerns_gpu && !options.question.gpus) question.gpus = 0;
  session.prepare(Loader::system, Level::compute);
  const bool names_all = reading.needs.empty() && !reading.concerns_gpu;
  const Report report =
      session.judge({.only = names_all ? std::nullopt : std::optional(library_names(reading))})
          .report;

  const bool is_shown = any_where(report.findings, [&](const Finding& each) {
    return each.severity == Severity::error ||
           (each.severity == Severity::warning && contains(reading.causes, each.code));
  });
  const auto words = [&](bool colour) {
    return what_it_says(reading) + render_text(report, colour) +
           (is_shown ? "" : allowed_causes(reading.causes));
  };
  deliver(options,
          format_of(options) == "json" ? dump({{"schema", json_schema},
                                               {"log", reading_json(reading)},
                                               {"shown_here", is_shown},
                                               {"report", report_json(report)}})
                                       : words(false),
          words(prints_colour()));
  return exit_code_of(report, options);
}

}  // namespace cuload::impl
