// Work for the probe, as plain data, so that it can be done here or in a child process.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "machine/observations.hpp"

namespace cuload::impl {

enum class TaskKind { ask_driver, ask_nvml, load, compute, copy_between, all_reduce };

struct Task {
  TaskKind kind = TaskKind::load;
  std::string library{};
  int device = -1;
};

/// How to open one library.
struct LoadPlan {
  Strings files;  ///< The library itself last.
  std::string real_path;
  int major = -1;  ///< Of its soname; -1 where its version is not to be asked.
};

struct Job {
  std::map<std::string, LoadPlan> plans{};
  std::vector<Task> tasks{};
  bool may_initialize = true;  ///< Whether cuInit may be called.
  bool keeps_jit_cache = true;
};

/// The call that is about to be made, so that a crash or a hang in it can be named.
struct Progress {
  size_t task = 0;
  std::string step{};
  std::string library{};
  std::string call{};
  int device = -1;
};

using Announce = std::function<void(const Progress&)>;

/// Does the job in this process, and adds what it shows to `observed`.
void run_job(const Job& job, Observations& observed, const Announce& announce = {});

/// Returns the steps that level compute takes on one GPU with these libraries, in their order.
Strings compute_steps(const std::function<bool(std::string_view library)>& is_there);

inline constexpr std::string_view peer_step = "peer copy";
inline constexpr std::string_view nccl_step = "nccl";

}  // namespace cuload::impl
