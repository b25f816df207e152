#include "system/modules.hpp"

#include <dlfcn.h>
#include <mach-o/dyld.h>

#include <climits>
#include <cstdint>
#include <cstdlib>

#include "support/paths.hpp"

namespace cuload::impl {

std::vector<MappedModule> mapped_modules() {
  std::vector<MappedModule> modules;
  // The first is the program. A name is null where another thread has just unloaded the library.
  for (std::uint32_t index = 1; index < _dyld_image_count(); ++index) {
    const char* path = _dyld_get_image_name(index);
    if (path != nullptr) modules.push_back({path, file_name(path)});
  }
  return modules;
}

std::string program_path() {
  char given[PATH_MAX];
  char real[PATH_MAX];
  std::uint32_t size = sizeof given;
  if (_NSGetExecutablePath(given, &size) != 0) return {};
  return realpath(given, real) != nullptr ? real : given;
}

std::string own_module_path() {
  Dl_info info{};
  const bool found = dladdr(reinterpret_cast<void*>(&own_module_path), &info) != 0;
  return found && info.dli_fbase != _dyld_get_image_header(0) ? info.dli_fname : program_path();
}

}  // namespace cuload::impl
