#define FMT_HEADER_ONLY
#include "system/log.hpp"

#include <atomic>
#include <cstdio>
#include <memory>

#include "support/text.hpp"
#include "system/host.hpp"
#include "system/locks.hpp"

// spdlog is renamed as fmt is in support/formatting.hpp, and must come after that.
#define spdlog cuload_spdlog
#define SPDLOG_FMT_EXTERNAL 1
// spdlog 1.10 names this template, which fmt 10 dropped, in a trait that nothing here uses.
#if FMT_VERSION >= 100000
namespace fmt {
template <class Character>
struct basic_runtime;
}
#endif
#include <spdlog/sinks/sink.h>

namespace cuload::impl {
namespace {

constexpr spdlog::level::level_enum spdlog_levels[] = {spdlog::level::debug, spdlog::level::info,
                                                       spdlog::level::warn, spdlog::level::err};

spdlog::level::level_enum to_spdlog(LogLevel level) {
  return spdlog_levels[static_cast<size_t>(level)];
}

constinit std::atomic<int> chosen_level{-1};

spdlog::level::level_enum threshold() {
  if (const int chosen = chosen_level; chosen >= 0) return to_spdlog(static_cast<LogLevel>(chosen));
  const std::string name = lower(trim(current_variable("CULOAD_LOG")));
  const auto level = spdlog::level::from_str(name);
  // spdlog takes a name that it does not know for "off".
  return level == spdlog::level::off && name != "off" ? spdlog::level::warn : level;
}

/// One call for each message, so that threads share nothing.
void write_to_standard_error(LogLevel level, std::string_view message) {
  const auto name = spdlog::level::to_string_view(to_spdlog(level));
  std::fputs(text("cuload: {}: {}\n", std::string_view(name.data(), name.size()), message).c_str(),
             stderr);
}

/// This sink takes no lock, so the host's function may call back into cuload. It has no formatter
/// either, which would add 65 kB to every host.
class FunctionSink : public spdlog::sinks::sink {
 public:
  explicit FunctionSink(LogSink function) : function_(std::move(function)) {}

  void log(const spdlog::details::log_msg& entry) override {
    const auto* level = std::find(std::begin(spdlog_levels), std::end(spdlog_levels), entry.level);
    try {
      function_(static_cast<LogLevel>(level - std::begin(spdlog_levels)),
                {entry.payload.data(), entry.payload.size()});
    } catch (...) {  // NOLINT(bugprone-empty-catch): a failing log must not fail a load.
    }
  }
  void flush() override {}
  void set_pattern(const std::string& /*pattern*/) override {}
  void set_formatter(std::unique_ptr<spdlog::formatter> /*formatter*/) override {}

 private:
  LogSink function_;
};

struct ChosenSink {
  spdlog::sink_ptr sink;
};

spdlog::sink_ptr current_sink() {
  if (spdlog::sink_ptr chosen = Locked<ChosenSink>()->sink) return chosen;
  return std::make_shared<FunctionSink>(write_to_standard_error);
}

}  // namespace

bool is_logged(LogLevel level) { return to_spdlog(level) >= threshold(); }

void log(LogLevel level, std::string_view message) {
  if (!is_logged(level)) return;

  const std::string shown = printable(message);
  current_sink()->log(
      {"cuload", to_spdlog(level), spdlog::string_view_t(shown.data(), shown.size())});
}

void replace_log_sink(LogSink sink) {
  spdlog::sink_ptr replacement = sink ? std::make_shared<FunctionSink>(std::move(sink)) : nullptr;
  Locked<ChosenSink>()->sink.swap(replacement);
}

}  // namespace cuload::impl

void cuload::set_log_level(std::optional<LogLevel> level) noexcept {
  impl::chosen_level = level ? static_cast<int>(std::min(*level, LogLevel::error)) : -1;
}
