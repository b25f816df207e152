// The failures of drop-in calls, which cannot throw.
#pragma once

#include <cuload/cuload.hpp>
#include <string>

#include "search/need.hpp"

namespace cuload::impl {

/// Never changed or freed, since the program may keep a pointer to its text.
struct DropInFailure {
  NeedSet wanted;
  std::string function;  ///< The one that the library lacks; empty where it did not load at all.
  std::string settings;  ///< As they were when the load failed.
  int status;
  PreconditionNotMetError error;
  std::string line;         ///< The cause in one line, for cudaGetErrorString and its kin.
  bool was_called = false;  ///< The library gave the status itself, so later calls still go to it.
};

/// Returns the latest failure that still stands, of this library or, for null, of any. Null for
/// none.
const DropInFailure* latest_drop_in_failure(const Library* library);

void replace_drop_in_handler(DropInHandler handler);

}  // namespace cuload::impl
