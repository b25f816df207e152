#include "system/watchdog.hpp"

#include <unistd.h>

#include "catch.hpp"

using namespace cuload::impl;

TEST_CASE("what hangs is named, and the rest is still looked at") {
  const auto touch = [](const std::string& item) {
    while (item.starts_with("dead")) pause();
  };
  CHECK(those_that_hang({"a", "dead 1", "b", "dead 2"}, touch, std::chrono::milliseconds(500)) ==
        Strings{"dead 1", "dead 2"});
  CHECK(those_that_hang({"a", "b"}, touch, std::chrono::seconds(60)).empty());
}
