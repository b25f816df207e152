#include "rounds.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdio>

namespace {

class Fastest : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const double time = run.real_accumulated_time / static_cast<double>(run.iterations);
      double& least = seconds.emplace(run.run_name.function_name, time).first->second;
      least = std::min(least, time);
    }
  }

  std::map<std::string, double> seconds;
};

std::string readable(double seconds) {
  const bool is_short = seconds < 1e-6;
  char text[32];
  std::snprintf(text, sizeof text, is_short ? "%.2f ns" : "%.2f ms",
                seconds * (is_short ? 1e9 : 1e3));
  return text;
}

}  // namespace

std::map<std::string, double> fastest_of(int rounds) {
  std::string flags[] = {"", "--benchmark_enable_random_interleaving=true",
                         "--benchmark_repetitions=" + std::to_string(rounds)};
  char* arguments[] = {flags[0].data(), flags[1].data(), flags[2].data(), nullptr};
  int count = 3;
  benchmark::Initialize(&count, arguments);
  Fastest reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::ClearRegisteredBenchmarks();
  return reporter.seconds;
}

void print_row(const std::string& what, double figure, const char* unit, double limit,
               const std::string& from) {
  char verdict[32] = "for scale";
  if (limit > 0) {
    std::snprintf(verdict, sizeof verdict, "%s %g", figure <= limit ? "within" : "OVER", limit);
  }
  std::printf("%-50s %7.2f %-2s  %-12s %s\n", what.c_str(), figure, unit, verdict, from.c_str());
  std::fflush(stdout);
}

void print_ratio(const std::string& what, double seconds, double other_seconds, double limit) {
  print_row(what, seconds / other_seconds, "x", limit,
            readable(seconds) + " / " + readable(other_seconds));
}
