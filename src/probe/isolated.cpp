#include "probe/isolated.hpp"

#include <cstdlib>
#include <utility>

#include "machine/json_keys.hpp"
#include "support/lists.hpp"
#include "system/modules.hpp"
#include "system/process.hpp"

namespace cuload::impl {

constexpr auto json_keys(const Task* /*type*/) {
  using T = Task;
  return std::tuple(json_key("kind", &T::kind), json_key("library", &T::library),
                    json_key("device", &T::device));
}

constexpr auto json_keys(const LoadPlan* /*type*/) {
  using T = LoadPlan;
  return std::tuple(json_key("files", &T::files), json_key("real_path", &T::real_path),
                    json_key("major", &T::major));
}

constexpr auto json_keys(const Job* /*type*/) {
  using T = Job;
  return std::tuple(json_key("plans", &T::plans), json_key("tasks", &T::tasks),
                    json_key("may_initialize", &T::may_initialize));
}

constexpr auto json_keys(const Progress* /*type*/) {
  using T = Progress;
  return std::tuple(json_key("task", &T::task), json_key("step", &T::step),
                    json_key("library", &T::library), json_key("call", &T::call),
                    json_key("device", &T::device));
}

namespace {

using Json = nlohmann::json;

/// MessagePack, because a path need not be UTF-8.
std::string pack(const Json& message) {
  std::string bytes;
  Json::to_msgpack(message, bytes);
  return bytes;
}

StepFailure failure_of(const ChildResult& child, const Progress& progress,
                       std::chrono::milliseconds patience) {
  StepFailure failure{FailureKind::crashed, progress.step,   progress.library,
                      progress.call,        progress.device, 0,
                      child.reason,         child.output};
  if (child.ending == Ending::exited) failure.detail = text("exit code {}", child.exit_code);
  if (child.ending == Ending::timed_out) {
    failure.kind = FailureKind::timed_out;
    failure.detail = decimal(std::chrono::duration<double>(patience).count()) + " s";
  }
  if (progress.call.empty()) failure.kind = FailureKind::not_started;
  return failure;
}

}  // namespace

void run_isolated(Isolation isolation, Job job, Observations& observed, const Announce& announce) {
  if (!job.keeps_jit_cache) isolation.environment.emplace("CUDA_CACHE_DISABLE", "1");
  while (!job.tasks.empty()) {
    Progress progress;
    const auto on_message = [&](std::string_view bytes) {
      const Json message = Json::from_msgpack(bytes, true, false);
      if (!message.is_array()) return;
      message.at(0).get_to(progress);
      observed = message.at(1).get<Observations>();
      if (announce && progress.task < job.tasks.size()) announce(progress);
    };
    const ChildResult child =
        run_child(isolation.command, isolation.environment, pack(Json::array({job, observed})),
                  isolation.patience, on_message);
    if (progress.task >= job.tasks.size()) return;

    const StepFailure failure = failure_of(child, progress, isolation.patience);
    if (failure.kind == FailureKind::not_started && !isolation.second_command.empty()) {
      isolation.command = std::exchange(isolation.second_command, {});
      continue;
    }
    if (job.tasks[progress.task].kind == TaskKind::ask_nvml &&
        failure.kind != FailureKind::not_started) {
      observed.not_checked.push_back(
          text("NVML's view of the GPUs: {} did not return", failure.call));
    } else {
      observed.failures.push_back(failure);
    }
    if (failure.kind == FailureKind::not_started) {
      observed.not_checked.push_back(
          text("all that needs NVIDIA's code to run: no child process could be started ({})",
               failure.detail));
      return;
    }
    job.tasks.erase(job.tasks.begin(),
                    job.tasks.begin() + static_cast<std::ptrdiff_t>(progress.task) + 1);
  }
}

void serve_job() {
  const ParentChannel parent;
  const Json request = Json::from_msgpack(parent.request(), true, false);
  if (!request.is_array()) return;
  const auto job = request.at(0).get<Job>();
  auto observed = request.at(1).get<Observations>();
  const auto report = [&](const Progress& progress) {
    parent.send(pack(Json::array({progress, observed})));
  };
  run_job(job, observed, report);
  for (const MappedModule& module : mapped_modules()) add_once(observed.mapped, module.path);
  report({job.tasks.size()});
  // The libraries' exit handlers are slow, and prove nothing.
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace cuload::impl
