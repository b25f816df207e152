#include "sources/logs/log_reader.hpp"

#include <functional>
#include <map>
#include <tuple>

#include "machine/packages.hpp"
#include "sources/logs/load_errors.hpp"
#include "sources/logs/phrase_index.hpp"
#include "sources/logs/status_errors.hpp"
#include "sources/logs/subjects.hpp"
#include "support/lists.hpp"

namespace cuload::impl {
namespace {

/// Returns whether only some GPU code is missing, so that other work on the GPU can succeed.
bool leaves_gpu_usable(const LoggedError& error) {
  const auto code = find_code(error.causes.empty() ? "" : error.causes.front());
  return is_extension_package(error.package) || code.name.starts_with("built-for-other") ||
         overlap(code.topic, Topic::gpu_code | Topic::toolchain);
}

bool is_same_error(const LoggedError& a, const LoggedError& b) {
  return a.causes == b.causes && a.unloaded == b.unloaded &&
         (a.package == b.package || a.package.empty() || b.package.empty()) &&
         std::equal(a.needs.begin(), a.needs.end(), b.needs.begin(), b.needs.end(),
                    [](const Need& x, const Need& y) { return x.library == y.library; });
}

/// The passage is one of the complaints. Returns false if it is about something else.
bool read_wording(const Passage& passage, const Wording& wording, LoggedError& error) {
  constexpr size_t reach = 60;
  if (error.level == LineLevel::warning && !wording.in_warnings) return false;
  const LogLine line = passage.line();
  const size_t from = line.start - std::min(line.start, reach);
  const Strings close =
      words(lower(line.text.substr(from, line.end - from + reach)), " :;,()[]=!?");
  const std::string* subject = first_where(
      close, [&](const std::string& word) { return fits_any(trim(word, "."), wording.subjects); });
  if (subject == nullptr || (!wording.on_line.empty() && !has_phrase(line.text, wording.on_line))) {
    return false;
  }
  error.causes = words(wording.causes);
  error.is_symptom = true;
  if (wording.names_library) error.add_need({find_library(trim(*subject, "."))});
  const Topic topic = find_code(error.causes.front()).topic;
  error.concerns_gpu =
      wording.concerns_gpu || !overlap(topic, Topic::libraries | Topic::package | Topic::toolchain);
  return true;
}

class LogReader {
 public:
  /// A line is read by the first of these that makes sense of it.
  explicit LogReader(std::string_view log) : log_(plain_text(log)) {
    on_each(logs::harmless_messages, &LogReader::take_harmless);
    on_each(logs::success_messages, &LogReader::take_success);
    on_each(logs::version_prefixes, &LogReader::take_version);
    on_each(logs::program_errors, &LogReader::take_program_error);
    on_each(logs::loader_messages, &LogReader::take_loader_message);
    on_each(logs::import_messages, &LogReader::take_import_message);
    on_each(logs::cause_messages, &LogReader::take_cause);
    on_each(logs::status_messages, &LogReader::take_status_message);
    for (const StatusMeaning& status : all_statuses()) {
      on(status.name, [this, &status](const Passage& at) { take_status_name(at, status); });
    }
    on_each(logs::status_prefixes, &LogReader::take_status_number);
    for (const std::string_view mark : logs::file_marks) {
      on(mark, [this](const Passage& at) {
        consider(at, [&](LoggedError& error) { return read_named_file(at, error); });
      });
    }
    on_each(logs::tools_and_headers, &LogReader::take_absent_tool);
    on_each(logs::symptom_messages, &LogReader::take_symptom);
    on_each(logs::wordings, &LogReader::take_wording);
  }

  LogReading read() && {
    const PhraseMatches matches = find_phrases(log_, phrases_);
    for (const PhraseMatch& match : matches.all) {
      last_start_ = match.last_start;
      readers_[match.phrase]({log_, match.start, match.end});
    }
    reading_.is_partial = matches.is_partial;
    rank_errors();
    for (LoggedError& error : reading_.errors) complete(error);
    reading_.machine = read_dumps(log_);
    return std::move(reading_);
  }

 private:
  void on(std::string_view phrases, const std::function<void(const Passage&)>& reader) {
    while (!phrases.empty()) {
      phrases_.push_back(phrases.substr(0, phrases.find('|')));
      readers_.push_back(reader);
      phrases.remove_prefix(std::min(phrases_.back().size() + 1, phrases.size()));
    }
  }

  template <class Row, size_t count>
  void on_each(const Row (&rows)[count], void (LogReader::*take)(const Passage&, const Row&)) {
    for (const Row& row : rows) {
      on(row.words, [this, take, &row](const Passage& at) { (this->*take)(at, row); });
    }
  }

  /// Keeps the error that `read` makes of a line that has none yet.
  void consider(const Passage& at, const std::function<bool(LoggedError&)>& read) {
    if (lines_.contains(at.line_start())) return;
    LoggedError error = error_at(at);
    if (!read(error)) return;
    error.last_at = last_start_;
    error.is_symptom = error.is_symptom || is_source_code(at);
    lines_.emplace(at.line_start(), std::move(error));
  }

  void take_harmless(const Passage& at, const KnownMessage& /*message*/) {
    lines_.try_emplace(at.line_start());
  }

  void take_success(const Passage& /*at*/, const KnownMessage& /*message*/) {
    reading_.gpu_worked = true;
    last_success_ = std::max(last_success_, last_start_);
  }

  void take_program_error(const Passage& at, const KnownMessage& message) {
    consider(at, [&](LoggedError& error) {
      error.advice = message.advice;
      error.is_programs_own = true;
      error.concerns_gpu = true;
      take_success(at, message);
      return true;
    });
  }

  /// Reads "9.1.0", and PyTorch's "(9, 1, 0)".
  void take_version(const Passage& at, const VersionPrefix& prefix) {
    std::string rest(trim(at.log.substr(at.end, 24)));
    if (prefix.words.ends_with('(')) rest = squeezed(replace_all(rest, ",", "."));
    const Version version = leading_version(rest);
    if (version.known() && !reading_.version_of(prefix.of).known()) {
      reading_.versions.emplace_back(prefix.of, version);
    }
  }

  void take_loader_message(const Passage& at, const LoaderMessage& message) {
    consider(at, [&](LoggedError& error) { return read_load_error(at, message, error); });
  }

  void take_import_message(const Passage& at, const ImportMessage& message) {
    consider(at, [&](LoggedError& error) { return read_failed_import(at, message, error); });
  }

  static bool apply(const Passage& at, const KnownMessage& message, LoggedError& error) {
    constexpr size_t near_reach = 1000;
    if (!message.near.empty() && !has_phrase(at.around(near_reach), message.near)) return false;
    error.causes = words(message.causes);
    error.advice = message.advice;
    if (!message.package.empty()) error.package = message.package;
    add_names(at, error);
    error.add_need({find_library(message.library)});
    return true;
  }

  void take_cause(const Passage& at, const KnownMessage& message) {
    consider(at, [&](LoggedError& error) { return apply(at, message, error); });
  }

  void take_symptom(const Passage& at, const KnownMessage& message) {
    // The line may already have a status that points to no cause. The symptom then gives it some.
    const auto earlier = lines_.find(at.line_start());
    if (earlier != lines_.end() && !earlier->second.status.empty() &&
        earlier->second.causes.empty() && !earlier->second.is_programs_own) {
      earlier->second.is_symptom = apply(at, message, earlier->second);
    }
    consider(at, [&](LoggedError& error) { return error.is_symptom = apply(at, message, error); });
  }

  void take_wording(const Passage& at, const Wording& wording) {
    consider(at, [&](LoggedError& error) {
      return !is_source_code(at) && read_wording(at, wording, error);
    });
  }

  /// A program that only warns of a tool or a header goes on without it.
  void take_absent_tool(const Passage& at, const KnownMessage& tool) {
    consider(at, [&](LoggedError& error) {
      const LogLine line = at.line();
      const bool is_whole_word =
          !has_text(line.text.substr(line.start, line.end - line.start), " ") &&
          (leading_name(line.after()).empty() || line.text[line.end - 1] == '/' ||
           line.text[line.end - 1] == '_');
      return error.level != LineLevel::warning && is_whole_word && is_said_to_be_absent(line) &&
             apply(at, tool, error);
    });
  }

  void take_status(const Passage& at, const StatusMeaning& status, const std::string& spelt) {
    consider(at, [&](LoggedError& error) {
      impl::take_status(status, error);
      if (status.code == Code("gpu-busy") && error.causes.empty()) take_success(at, {});
      return true;
    });
    LoggedError& error = lines_.at(at.line_start());
    if (error.status.empty()) error.status = spelt;
  }

  void take_status_message(const Passage& at, const StatusMessage& message) {
    const StatusMeaning* own = find_status("cudart", message.status);
    const StatusMeaning& status = own != nullptr ? *own : *find_status("cuda", message.status);
    take_status(at, status, describe_status(status.library, status.status));
  }

  void take_status_name(const Passage& at, const StatusMeaning& status) {
    if (leading_name(at.log.substr(at.end, 1)).empty()) {
      take_status(at, status, std::string(status.name));
    }
  }

  void take_status_number(const Passage& at, const StatusPrefix& prefix) {
    if (const StatusMeaning* status = numbered_status(at, prefix.library)) {
      take_status(at, *status, describe_status(status->library, status->status));
    }
  }

  /// An error does not count if the log goes on to use the GPU, unless it ended a run or leaves the
  /// GPU usable.
  [[nodiscard]] bool is_harmless(const LoggedError& error) const {
    const bool gpu_worked_later = error.last_at < last_success_ && error.level != LineLevel::fatal;
    return error.line.empty() ||
           (!error.causes.empty() && gpu_worked_later && !leaves_gpu_usable(error));
  }

  /// Returns whether one of the errors may be the symptom's reason. That one then takes over the
  /// symptom's level, symbol and status.
  static bool merge_into_reason(const LoggedError& symptom, std::vector<LoggedError>& errors) {
    LoggedError* reason = first_where(errors, [&](const LoggedError& each) {
      if (each.causes.empty()) return each.level != LineLevel::warning && each.status.empty();
      return !each.is_symptom &&
             (each.level == LineLevel::fatal || !leaves_gpu_usable(each) ||
              leaves_gpu_usable(symptom) || contains(symptom.causes, each.causes.front()));
    });
    if (reason == nullptr) return false;
    reason->level = std::max(reason->level, symptom.level);
    if (reason->symbol.empty()) reason->symbol = symptom.symbol;
    if (reason->status.empty() && !reason->causes.empty()) reason->status = symptom.status;
    return true;
  }

  void rank_errors() {
    std::vector<LoggedError> errors;
    for (auto& [start, error] : lines_) {
      if (!is_harmless(error)) errors.push_back(std::move(error));
    }
    const auto by_rank = [](const LoggedError& a, const LoggedError& b) {
      return std::tuple(!a.causes.empty(), a.level, !a.is_symptom) >
             std::tuple(!b.causes.empty(), b.level, !b.is_symptom);
    };
    std::stable_sort(errors.begin(), errors.end(), by_rank);
    std::vector<LoggedError>& kept = reading_.errors;
    const auto keep = [&](const LoggedError& error) {
      if (any_where(kept, [&](const LoggedError& each) { return is_same_error(each, error); })) {
        return;
      }
      reading_.is_partial = reading_.is_partial || kept.size() == limits::log_errors;
      if (kept.size() < limits::log_errors) kept.push_back(error);
    };
    for (const LoggedError& error : errors) {
      if (!error.is_symptom) keep(error);
    }
    for (const LoggedError& error : errors) {
      if (error.is_symptom && !merge_into_reason(error, kept)) keep(error);
    }
    std::stable_sort(kept.begin(), kept.end(), by_rank);
  }

  void complete(LoggedError& error) const {
    if (error.framework == nullptr && is_framework_package(error.package)) {
      error.framework = find_framework(error.package);
    }
    if (error.framework == nullptr) error.framework = framework_near(log_, error);
    const Version needed = reading_.version_of(logs::needed_cudnn_label);
    for (Need& need : error.needs) {
      if (need.library->name == "cudnn" && needed.known() &&
          !cuda_majors_of(*need.library, needed.major).empty()) {
        need.version = {needed.major, needed.minor};
      }
    }
  }

  std::string log_;
  std::vector<std::string_view> phrases_;
  std::vector<std::function<void(const Passage&)>> readers_;  ///< One for each phrase.
  std::map<size_t, LoggedError> lines_;  ///< By their start. That of a harmless line is empty.
  size_t last_start_ = 0;                ///< Of the last copy of the line that is being read.
  size_t last_success_ = 0;
  LogReading reading_;
};

}  // namespace

Version LogReading::version_of(std::string_view label) const {
  const auto* found = first_where(versions, [&](const auto& each) { return each.first == label; });
  return found != nullptr ? found->second : Version{};
}

LogReading read_log(std::string_view log) { return LogReader(log).read(); }

}  // namespace cuload::impl
