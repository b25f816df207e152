// Keeps the look for other copies from hanging or delaying a host. run_check needs none of this,
// since it has a watchdog and its user waits for a whole answer.
#pragma once

#include "machine/machine.hpp"

namespace cuload::impl {

/// Returns the machine without the network and FUSE mounts that its search has not entered, and
/// with a bound on what guesses may read. Call it after the search. A machine that is not a running
/// process comes back as it is.
Machine bounded_for_host(Machine machine);

/// Puts first the folders whose paths suggest NVIDIA's libraries or an environment, and keeps
/// `most`.
void keep_most_promising(Strings& folders, size_t most);

}  // namespace cuload::impl
