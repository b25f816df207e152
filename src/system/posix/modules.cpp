#include "system/modules.hpp"

#include <dlfcn.h>

#include "system/locks.hpp"

namespace cuload::impl {

Module Module::open(const std::string& path, bool is_global) {
  const ForkBarrier barrier;
  Module module;
  module.handle_ =
      dlopen(path.c_str(), RTLD_NOW | (is_global ? RTLD_GLOBAL : RTLD_LOCAL) | RTLD_NODELETE);
  if (!module.is_open()) {
    const char* said = dlerror();
    module.error_ = said != nullptr ? said : path + ": the loader gave no reason";
  }
  return module;
}

void* Module::symbol(const char* name) const {
  if (!is_open()) return nullptr;
  void* address = dlsym(handle_, name);
  if (address == nullptr) dlerror();  // Leaves no stale message for the host to find.
  return address;
}

Definition global_definition(const char* name) {
  void* address = dlsym(RTLD_DEFAULT, name);
  if (address == nullptr) dlerror();
  Dl_info theirs{};
  Dl_info ours{};
  const bool is_in_other_module = address != nullptr && dladdr(address, &theirs) != 0 &&
                                  dladdr(reinterpret_cast<void*>(&global_definition), &ours) != 0 &&
                                  theirs.dli_fbase != ours.dli_fbase;
  return is_in_other_module ? Definition{address, theirs.dli_fname} : Definition{};
}

}  // namespace cuload::impl
