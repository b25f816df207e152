// A load that failed, and its explanation.
#pragma once

#include "dynload/load.hpp"
#include "search/resolution.hpp"

namespace cuload::impl {

struct LoadFailure {
  const Machine& machine;
  const NeedSet& wanted;  ///< As the program stated it, so its CUDA may be unknown.
  const Resolution& found;
  const Library& library;                 ///< The one at fault: the wanted one, or the driver.
  std::string refusal{};                  ///< What the system's loader said, if it got that far.
  const LoadedLibrary* loaded = nullptr;  ///< Set if the library loaded, and lacks `function`.
  std::string_view function{};
  Version headers{};         ///< The library's own version in those that declare `function`.
  bool gave_status = false;  ///< The library loaded, and said that it reaches no GPU.
};

/// Each archive has its own definition, alone in its object file. The core's is `explain_briefly`,
/// and the default one, in api/, runs the rules.
Finding explain(const LoadFailure& failure);

/// Words a failure from the search alone: the fault's code, the places searched and the search
/// path's variable.
Finding explain_briefly(const LoadFailure& failure);

/// Returns an empty finding unless the machine has no GPU of NVIDIA's.
Finding absent_gpu(const Machine& machine);

/// Returns why a library that has loaded reaches no GPU; an empty finding if the driver is not why.
Finding explain_status(const NeedSet& wanted);

/// Calls `explain`, unless the last failure of this library met just the same. A program may fail
/// in a loop, and an explanation costs many searches.
Finding explain_once(const LoadFailure& failure);

}  // namespace cuload::impl
