// Runs the probe's jobs in child processes, so that an abort, a signal or a hang is only a finding.
#pragma once

#include <chrono>

#include "probe/job.hpp"
#include "system/host.hpp"

namespace cuload::impl {

struct Isolation {
  Strings command;  ///< Starts a process that calls `serve_job`.
  Environment environment;
  std::chrono::milliseconds patience;  ///< For each call.
  Strings second_command{};            ///< Where the first does not get as far as the job.
};

/// After a task that takes its child down, the remaining tasks go to a new one.
void run_isolated(Isolation isolation, Job job, Observations& observed, const Announce& announce);

/// The child's side. Returns only where there is no parent to serve.
void serve_job();

}  // namespace cuload::impl
