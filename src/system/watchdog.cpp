#include "system/watchdog.hpp"

#include <condition_variable>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>

namespace cuload::impl {
namespace {

struct Walk {
  std::mutex mutex;
  std::condition_variable moved;
  size_t next = 0;
};

}  // namespace

Strings those_that_hang(const Strings& items, const std::function<void(const std::string&)>& touch,
                        std::chrono::milliseconds patience) {
  Strings hanging;
  for (size_t first = 0; first < items.size();) {
    const auto walk = std::make_shared<Walk>();
    walk->next = first;
    try {
      std::thread([=] {
        for (size_t index = first; index < items.size(); ++index) {
          touch(items[index]);
          const std::scoped_lock lock(walk->mutex);
          walk->next = index + 1;
        }
        walk->moved.notify_one();
      }).detach();
    } catch (const std::system_error&) {
      break;  // Without threads the check goes on unguarded.
    }
    std::unique_lock lock(walk->mutex);
    const auto is_done = [&] { return walk->next == items.size(); };
    for (size_t seen = first; !walk->moved.wait_for(lock, patience, is_done); seen = walk->next) {
      if (walk->next != seen) continue;
      hanging.push_back(items[seen]);
      break;
    }
    first = walk->next + 1;
  }
  return hanging;
}

}  // namespace cuload::impl
