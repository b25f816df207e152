#define FMT_HEADER_ONLY
#include "system/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <memory>

#include "support/text.hpp"
#include "system/host.hpp"
#include "system/locks.hpp"

namespace cuload::impl {
namespace {

constexpr spdlog::level::level_enum spdlog_levels[] = {spdlog::level::debug, spdlog::level::info,
                                                       spdlog::level::warn, spdlog::level::err};

spdlog::level::level_enum to_spdlog(LogLevel level) {
  return spdlog_levels[static_cast<size_t>(level)];
}

spdlog::level::level_enum threshold() {
  const std::string name = lower(trim(current_variable("CULOAD_LOG")));
  const auto level = spdlog::level::from_str(name);
  // spdlog takes a name that it does not know for "off".
  return level == spdlog::level::off && name != "off" ? spdlog::level::warn : level;
}

/// It takes no lock, so the host's function may call back into cuload.
class HostSink : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  explicit HostSink(LogSink function) : sink_(std::move(function)) {}

 private:
  void sink_it_(const spdlog::details::log_msg& entry) override {
    const auto* level = std::find(std::begin(spdlog_levels), std::end(spdlog_levels), entry.level);
    try {
      sink_(static_cast<LogLevel>(level - std::begin(spdlog_levels)),
            {entry.payload.data(), entry.payload.size()});
    } catch (...) {  // NOLINT(bugprone-empty-catch): a failing log must not fail a load.
    }
  }
  void flush_() override {}

  LogSink sink_;
};

struct ChosenSink {
  spdlog::sink_ptr sink;
};

spdlog::sink_ptr current_sink() {
  if (spdlog::sink_ptr chosen = Locked<ChosenSink>()->sink) return chosen;
  // One for each message, which it writes in one call: threads then share nothing.
  auto standard_error = std::make_shared<spdlog::sinks::stderr_sink_st>();
  standard_error->set_pattern("cuload: %l: %v");
  return standard_error;
}

}  // namespace

bool is_logged(LogLevel level) { return to_spdlog(level) >= threshold(); }

void log(LogLevel level, std::string_view message) {
  if (!is_logged(level)) return;
  spdlog::logger logger("cuload", current_sink());
  logger.set_level(spdlog::level::trace);
  const std::string shown = printable(message);
  logger.log(to_spdlog(level), spdlog::string_view_t(shown.data(), shown.size()));
}

void replace_log_sink(LogSink sink) {
  spdlog::sink_ptr replacement = sink ? std::make_shared<HostSink>(std::move(sink)) : nullptr;
  Locked<ChosenSink>()->sink.swap(replacement);
}

}  // namespace cuload::impl
