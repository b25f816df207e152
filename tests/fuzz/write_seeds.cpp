// Makes a folder of seeds for each reader, in the working folder.
#include <filesystem>

#include "readers.hpp"
#include "seeds.hpp"
#include "system/files.hpp"

int main() {
  using namespace cuload;
  try {
    for (const testing::Reader& reader : testing::all_readers()) {
      std::filesystem::create_directories(reader.name);
      int number = 0;
      for (const std::string& seed : testing::seeds_for(reader.name)) {
        impl::write_atomically(impl::text("{}/seed-{}", reader.name, ++number), seed);
      }
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
