#include "system/modules.hpp"

#include <dlfcn.h>

#include "system/locks.hpp"

namespace cuload::impl {

Module Module::open(const std::string& path) {
  const ForkBarrier barrier;
  Module module;
  module.handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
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

}  // namespace cuload::impl
