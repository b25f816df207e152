#include "system/locks.hpp"

#include <atomic>
#include <chrono>
#include <thread>

#include "system/host.hpp"

namespace cuload::impl {
namespace {

constinit std::atomic<int> threads_inside{0};
constinit std::atomic<int> forks_under_way{0};
thread_local int barriers_held = 0;
thread_local bool is_forking = false;

template <class Condition>
void wait_briefly_until(Condition holds) {
  constexpr std::chrono::seconds longest_wait{5};
  const auto start = std::chrono::steady_clock::now();
  while (!holds() && std::chrono::steady_clock::now() - start < longest_wait) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

int this_thread_inside() { return barriers_held > 0 ? 1 : 0; }

void before_fork() {
  is_forking = true;
  ++forks_under_way;
  wait_briefly_until([] { return threads_inside == this_thread_inside(); });
}

void after_fork_in_parent() {
  is_forking = false;
  --forks_under_way;
}

void after_fork_in_child() {
  is_forking = false;
  forks_under_way = 0;
  threads_inside = this_thread_inside();
}

// Before main, since a fork that has begun does not see a handler that is added meanwhile.
[[maybe_unused]] const bool hears_of_forks =
    call_around_fork(before_fork, after_fork_in_parent, after_fork_in_child);

}  // namespace

ForkBarrier::ForkBarrier() {
  if (barriers_held++ > 0) return;
  bool is_inside = false;
  wait_briefly_until([&] {
    ++threads_inside;
    // The host's own fork handlers may call cuload.
    is_inside = forks_under_way == 0 || is_forking;
    if (!is_inside) --threads_inside;
    return is_inside;
  });
  if (!is_inside) ++threads_inside;
}

ForkBarrier::~ForkBarrier() {
  if (--barriers_held == 0) --threads_inside;
}

}  // namespace cuload::impl
