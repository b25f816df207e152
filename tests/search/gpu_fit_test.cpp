#include "search/gpu_fit.hpp"

#include "catch.hpp"
#include "world.hpp"

using namespace cuload;
using namespace cuload::testing;

TEST_CASE("which code runs on which GPU") {
  const auto fit = [](const GpuCode& code, Version capability) {
    return fit_of({code}, capability, {8, 8});
  };
  CHECK(fit(cubin(86), {8, 9}) == Fit::native);
  CHECK(fit(cubin(86), {8, 0}) == Fit::none);
  CHECK(fit(cubin(100), {12, 0}) == Fit::none);
  CHECK(fit(cubin(90, ArchSuffix::exact), {9, 0}) == Fit::native);
  CHECK(fit(cubin(100, ArchSuffix::exact), {10, 3}) == Fit::none);
  CHECK(fit(cubin(100, ArchSuffix::family), {10, 3}) == Fit::native);
  CHECK(fit({true, 100, ArchSuffix::family, {8, 8}, 1}, {12, 0}) == Fit::none);
  CHECK(fit({true, 90, ArchSuffix::exact, {8, 0}, 1}, {10, 0}) == Fit::none);
  CHECK(fit(ptx(75, {8, 8}), {12, 0}) == Fit::compiled);
  CHECK(fit(ptx(75, {9, 0}), {12, 0}) == Fit::ptx_too_new);
  CHECK(fit(ptx(90, {8, 0}), {8, 6}) == Fit::none);
  CHECK(fit(cubin(80), {8, 7}) == Fit::doubtful);
  CHECK(fit(cubin(101), {11, 0}) == Fit::native);
}

TEST_CASE("a few stray kernels do not count as support, and a small share does") {
  CHECK(fit_of({cubin(70, ArchSuffix::none, 2), cubin(80, ArchSuffix::none, 4000)}, {7, 0}, {}) ==
        Fit::none);
  CHECK(fit_of({ptx(52, {8, 0}), cubin(80, ArchSuffix::none, 4000)}, {6, 1}, {}) == Fit::none);
  CHECK(fit_of({cubin(75, ArchSuffix::none, 4), cubin(80, ArchSuffix::none, 1500)}, {7, 5}, {}) ==
        Fit::native);
}
