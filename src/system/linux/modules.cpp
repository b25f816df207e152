#include "system/modules.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

#include <exception>
#include <span>

#include "system/files.hpp"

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
  if (dl_iterate_phdr(visit, &modules) != 0) throw std::bad_alloc();
  return modules;
}

std::string program_path() {
  const Node link = read_node("/proc/self/exe");
  if (link.kind == NodeKind::link) return link.link_target;
  return started_as() != nullptr ? started_as() : "";
}

std::string own_module_path() {
  Dl_info info{};
  link_map* module = nullptr;
  const bool found = dladdr1(reinterpret_cast<void*>(&own_module_path), &info,
                             reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) != 0;
  return found && module != nullptr && *module->l_name != '\0' ? module->l_name : program_path();
}

}  // namespace cuload::impl
