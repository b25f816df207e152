// State that the host's threads share, and that its children inherit through fork.
#pragma once

#include <mutex>

namespace cuload::impl {

/// While one lives, a fork on another thread waits, so that the child inherits no lock that is held
/// and no library that is half loaded. Every wait is bounded, since the host has locks of its own.
class ForkBarrier {
 public:
  ForkBarrier();
  ForkBarrier(const ForkBarrier&) = delete;
  ForkBarrier& operator=(const ForkBarrier&) = delete;
  ~ForkBarrier();
};

/// Holds the lock of this module's one `State`. That is never destroyed, since static destructors
/// may still make calls.
template <class State, class Mutex = std::mutex>
class Locked {
 public:
  State& operator*() const { return shared_.state; }
  State* operator->() const { return &shared_.state; }

 private:
  struct Shared {
    Mutex mutex;
    State state;
  };

  static Shared& shared() {
    static auto* const instance = new Shared;
    return *instance;
  }

  ForkBarrier barrier_;
  Shared& shared_ = shared();
  std::scoped_lock<Mutex> lock_{shared_.mutex};
};

}  // namespace cuload::impl
