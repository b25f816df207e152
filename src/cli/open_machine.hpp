#pragma once

#include "cli/options.hpp"

namespace cuload::impl {

/// A machine, and the options' request as a snapshot of it fills that in.
struct Opened {
  Machine machine;
  Request request;
};

/// Opens this machine, an image or a snapshot. Throws std::invalid_argument for misuse.
Opened open_machine(const Options& options);

}  // namespace cuload::impl
