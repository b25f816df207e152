#include "system/modules.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <climits>
#include <exception>
#include <span>

#include "support/paths.hpp"
#include "support/text.hpp"
#include "system/locks.hpp"

namespace cuload::impl {
namespace {

// NOLINTBEGIN(performance-no-int-to-ptr): the loader's tables hold addresses as integers.

/// From memory, since the file may have been replaced or removed since it was loaded.
std::string soname_of(const dl_phdr_info& module) {
  for (const auto& segment : std::span(module.dlpi_phdr, module.dlpi_phnum)) {
    if (segment.p_type != PT_DYNAMIC) continue;
    ElfW(Addr) strings = 0;
    std::optional<ElfW(Xword)> offset;
    const auto* tag = reinterpret_cast<const ElfW(Dyn)*>(module.dlpi_addr + segment.p_vaddr);
    for (; tag->d_tag != DT_NULL; ++tag) {
      if (tag->d_tag == DT_STRTAB) strings = tag->d_un.d_ptr;
      if (tag->d_tag == DT_SONAME) offset = tag->d_un.d_val;
    }
    if (strings == 0 || !offset) break;
    // glibc relocates the tag in place, except where the segment is read-only.
    if (strings < module.dlpi_addr) strings += module.dlpi_addr;
    return reinterpret_cast<const char*>(strings + *offset);
  }
  return {};
}

const char* started_as() { return reinterpret_cast<const char*>(getauxval(AT_EXECFN)); }

// NOLINTEND(performance-no-int-to-ptr)

}  // namespace

std::vector<MappedModule> mapped_modules() {
  std::vector<MappedModule> modules;
  const auto visit = [](dl_phdr_info* module, size_t /*size*/, void* list) {
    try {
      if (has_text(module->dlpi_name, "/")) {
        static_cast<std::vector<MappedModule>*>(list)->push_back(
            {module->dlpi_name, soname_of(*module)});
      }
      return 0;
    } catch (const std::exception&) {
      return 1;  // An exception must not cross the loader, which holds a lock.
    }
  };
  const ForkBarrier barrier;
  if (dl_iterate_phdr(visit, &modules) != 0) throw std::bad_alloc();
  return modules;
}

std::string program_path() {
  char path[PATH_MAX];
  if (const ssize_t length = readlink("/proc/self/exe", path, sizeof path); length > 0) {
    return {path, static_cast<size_t>(length)};
  }
  return started_as() != nullptr ? started_as() : "";
}

std::string own_module_path() {
  Dl_info info{};
  link_map* module = nullptr;
  const bool found = dladdr1(reinterpret_cast<void*>(&own_module_path), &info,
                             reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) != 0;
  if (!found || module == nullptr || *module->l_name == '\0') return program_path();
  // A relative name was one in the working folder of that time.
  char folder[PATH_MAX];
  return *module->l_name != '/' && dlinfo(module, RTLD_DI_ORIGIN, folder) == 0
             ? path_in(folder, file_name(module->l_name))
             : module->l_name;
}

}  // namespace cuload::impl
