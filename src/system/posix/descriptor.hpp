#pragma once

#include <unistd.h>

namespace cuload::impl {

struct Descriptor {
  int value = -1;

  Descriptor() = default;
  explicit Descriptor(int opened) : value(opened) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { reset(); }

  void reset() {
    if (value >= 0) close(value);
    value = -1;
  }
};

}  // namespace cuload::impl
