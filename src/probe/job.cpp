#include "probe/job.hpp"

#include "probe/compute.hpp"
#include "probe/queries.hpp"

namespace cuload::impl {

void run_job(const Job& job, Observations& observed, const Announce& announce) {
  Caller call(job, observed, announce);
  for (const Task& task : job.tasks) {
    switch (task.kind) {
      case TaskKind::ask_driver: ask_driver(call); break;
      case TaskKind::ask_nvml: ask_nvml(call); break;
      case TaskKind::load: load_library(call, task.library); break;
      case TaskKind::compute: compute_on(call, task.device); break;
      case TaskKind::copy_between: copy_between_gpus(call); break;
      case TaskKind::all_reduce: all_reduce(call); break;
    }
    ++call.progress.task;
  }
}

}  // namespace cuload::impl
