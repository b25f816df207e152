// Prints where the library in its argument was loaded from, or the code of the finding.
#include <cstdio>
#include <cuload/cuload.hpp>

int main(int count, char** arguments) {
  const cuload::LoadResult result = cuload::try_load(arguments[count - 1], "10.0");
  std::fputs((result ? result.path : result.finding.code).c_str(), stdout);
  std::fflush(
      stdout);  // In a set-uid process, LeakSanitizer gives up before the streams are flushed.
}
