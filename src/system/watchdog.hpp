// Gets run_check past a file system that does not answer. A call into one cannot be interrupted, so
// the thread that made it is left behind. The library never starts a watch.
#pragma once

#include <chrono>
#include <functional>

#include "support/text.hpp"

namespace cuload::impl {

struct Watch;

/// Lives while one call into the file system is made. `path` must outlive it.
class FileCall {
 public:
  explicit FileCall(const std::string& path);
  FileCall(const FileCall&) = delete;
  FileCall& operator=(const FileCall&) = delete;
  ~FileCall();

 private:
  Watch* watch_;
};

using WatchedWork = std::function<int(const Strings& hung_paths)>;

/// Returns the exit code that `work` gives, which must not throw. Where one FileCall takes longer
/// than `patience`, another thread starts `work` again, and ends the process with its result.
int run_watched(const WatchedWork& work, std::chrono::milliseconds patience,
                const Strings& hung = {});

}  // namespace cuload::impl
