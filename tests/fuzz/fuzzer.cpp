// libFuzzer's target for the reader that the variable READER names.
#include <cstdint>

#include "readers.hpp"
#include "system/host.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, size_t size) {
  static const auto& reader =
      cuload::testing::reader_named(cuload::impl::current_variable("READER"));
  reader.read({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
