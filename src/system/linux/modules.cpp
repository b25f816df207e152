#include "system/modules.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <climits>
#include <exception>
#include <span>

#include "support/lists.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "system/locks.hpp"

namespace cuload::impl {
namespace {

// NOLINTBEGIN(performance-no-int-to-ptr): the loader's tables hold addresses as integers.

/// From memory, since the file may have been replaced or removed since it was loaded.
MappedModule describe(const dl_phdr_info& module) {
  MappedModule described{module.dlpi_name, ""};
  const std::span segments(module.dlpi_phdr, module.dlpi_phnum);
  const auto* dynamic =
      first_where(segments, [](const auto& each) { return each.p_type == PT_DYNAMIC; });
  if (dynamic == nullptr) return described;
  const auto in_memory = [&](ElfW(Addr) address) {
    return reinterpret_cast<const char*>(module.dlpi_addr + address);
  };
  // glibc relocates the tag of the strings in place, except where the segment is read-only.
  const auto as_linked = [&](ElfW(Addr) address) {
    const bool is_relocated = any_where(segments, [&](const auto& each) {
      return each.p_type == PT_LOAD && address - module.dlpi_addr - each.p_vaddr < each.p_memsz;
    });
    return is_relocated ? address - module.dlpi_addr : address;
  };
  const char* strings = nullptr;
  const char* record = nullptr;
  std::optional<ElfW(Xword)> soname;
  const auto* tag = reinterpret_cast<const ElfW(Dyn)*>(in_memory(dynamic->p_vaddr));
  for (; tag->d_tag != DT_NULL; ++tag) {
    if (tag->d_tag == DT_STRTAB) strings = in_memory(as_linked(tag->d_un.d_ptr));
    if (tag->d_tag == DT_VERDEF) record = in_memory(tag->d_un.d_ptr);
    if (tag->d_tag == DT_SONAME) soname = tag->d_un.d_val;
  }
  if (strings == nullptr) return described;
  if (soname) described.soname = strings + *soname;
  while (record != nullptr) {
    const auto* version = reinterpret_cast<const ElfW(Verdef)*>(record);
    const auto* name = reinterpret_cast<const ElfW(Verdaux)*>(record + version->vd_aux);
    described.versions.emplace_back(strings + name->vda_name);
    record = version->vd_next != 0 ? record + version->vd_next : nullptr;
  }
  return described;
}

const char* started_as() { return reinterpret_cast<const char*>(getauxval(AT_EXECFN)); }

// NOLINTEND(performance-no-int-to-ptr)

}  // namespace

std::vector<MappedModule> mapped_modules() {
  std::vector<MappedModule> modules;
  const auto visit = [](dl_phdr_info* module, size_t /*size*/, void* list) {
    try {
      if (has_text(module->dlpi_name, "/")) {
        static_cast<std::vector<MappedModule>*>(list)->push_back(describe(*module));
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
