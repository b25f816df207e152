#include <cuload/curand.hpp>

#include "loops.hpp"

void typed_loop(long turns) {
  repeat(turns, [](int* version) { cuload::curandGetVersion(version); });
}

void drop_in_loop(long turns) {
  repeat(turns, [](int* version) { ::curandGetVersion(version); });
}
