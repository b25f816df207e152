#include "dynload/device_code.hpp"

#include <array>
#include <cstdlib>
#include <cuload/detail/device_code.hpp>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <utility>

#include "system/locks.hpp"

namespace cuload::impl {
namespace {

enum class EntryPoint { binary, end, unregister, function, variable, managed, texture, surface };

constexpr std::array entry_names{"__cudaRegisterFatBinary",   "__cudaRegisterFatBinaryEnd",
                                 "__cudaUnregisterFatBinary", "__cudaRegisterFunction",
                                 "__cudaRegisterVar",         "__cudaRegisterManagedVar",
                                 "__cudaRegisterTexture",     "__cudaRegisterSurface"};

struct Runtime {
  std::array<void*, entry_names.size()> entries{};

  /// Does nothing where the release has no such function.
  template <class Result = void, class... Arguments>
  Result call(EntryPoint entry, Arguments... arguments) const {
    void* address = entries[static_cast<size_t>(entry)];
    if (address == nullptr) return Result();
    return reinterpret_cast<Result (*)(Arguments...)>(address)(arguments...);
  }
};

struct Binary {
  void* image;  ///< The handle points here, as cudart's own points to the image's address.
  int cuda;
  std::vector<std::function<void(const Runtime&, void**)>> waiting{};
  const Runtime* runtime = nullptr;
  void** real = nullptr;
};

struct Registry {
  std::list<Binary> binaries;
  std::map<int, Runtime> runtimes;  ///< By CUDA's major.

  /// Searches from the end, since nvcc fills and unregisters the newest binary first.
  std::list<Binary>::iterator find(void** handle) {
    for (auto each = binaries.end(); each != binaries.begin();) {
      if (&(--each)->image == handle) return each;
    }
    return binaries.end();
  }
};

/// Recursive, since a profiler's callback from inside cudart may make a first call.
using LockedRegistry = Locked<Registry, std::recursive_mutex>;

/// Nothing may be thrown into nvcc's code. Without memory, a kernel stays unknown to cudart, which
/// says so when it is launched.
template <class Work>
void** with_registry(Work work) noexcept {
  try {
    return work(*LockedRegistry());
  } catch (const std::exception&) {
    return nullptr;
  }
}

template <class Work>
void** with_binary(void** handle, Work work) noexcept {
  return with_registry([&](Registry& all) -> void** {
    const auto binary = all.find(handle);
    if (binary == all.binaries.end()) return nullptr;
    work(*binary);
    return binary->real;
  });
}

template <class... Arguments>
void pass_on(void** handle, EntryPoint entry, Arguments... arguments) noexcept {
  const auto call = [=](const Runtime& runtime, void** real) {
    runtime.call(entry, real, arguments...);
  };
  with_binary(handle, [&](Binary& binary) {
    if (binary.real != nullptr) {
      call(*binary.runtime, binary.real);
    } else {
      binary.waiting.emplace_back(call);
    }
  });
}

void hand_over(Binary& binary, const Runtime& runtime) {
  binary.runtime = &runtime;
  binary.real = runtime.call<void**>(EntryPoint::binary, binary.image);
  if (binary.real == nullptr) return;
  for (const auto& call : std::exchange(binary.waiting, {})) call(runtime, binary.real);
}

void take_back(Binary& binary) {
  if (binary.real == nullptr) return;
  binary.runtime->call(EntryPoint::unregister, std::exchange(binary.real, nullptr));
}

/// nvcc's exit handlers are older than a cudart that was loaded late, so they would run after its
/// destructors. This one runs before them, as nvcc's do in a program that is linked to cudart.
void take_all_back() {
  with_registry([](Registry& all) -> void** {
    for (auto each = all.binaries.rbegin(); each != all.binaries.rend(); ++each) take_back(*each);
    return nullptr;
  });
}

}  // namespace

void replay_registrations(const LoadedLibrary& runtime) {
  const Version cuda = runtime.cuda;
  // Look these up before locking: dlsym takes the loader's lock, which a constructor holds while it
  // waits for ours.
  Runtime found;
  for (size_t index = 0; index < entry_names.size(); ++index) {
    found.entries[index] = runtime.symbol(entry_names[index]);
  }
  const LockedRegistry locked;
  Registry& all = *locked;
  const auto [kept, is_new] = all.runtimes.emplace(cuda.major, found);
  if (!is_new || all.binaries.empty()) return;
  for (Binary& binary : all.binaries) {
    if (binary.cuda == cuda.major && binary.runtime == nullptr) hand_over(binary, kept->second);
  }
  std::atexit(take_all_back);
}

}  // namespace cuload::impl

namespace cuload::detail {

using namespace impl;

void** register_binary(const Binding& runtime, void* image) noexcept {
  return with_registry([&](Registry& all) {
    Binary& binary = all.binaries.emplace_back(Binary{image, runtime.cuda.major});
    if (const auto loaded = all.runtimes.find(binary.cuda); loaded != all.runtimes.end()) {
      hand_over(binary, loaded->second);
    }
    return &binary.image;
  });
}

void register_binary_end(void** handle) noexcept { pass_on(handle, EntryPoint::end); }

void unregister_binary(void** handle) noexcept {
  with_registry([&](Registry& all) -> void** {
    if (const auto binary = all.find(handle); binary != all.binaries.end()) {
      take_back(*binary);
      all.binaries.erase(binary);
    }
    return nullptr;
  });
}

void register_function(void** handle, const char* host, char* device, const char* name,
                       int thread_limit, void* thread, void* block, void* block_size,
                       void* grid_size, int* warp_size) noexcept {
  pass_on(handle, EntryPoint::function, host, device, name, thread_limit, thread, block, block_size,
          grid_size, warp_size);
}

void register_variable(void** handle, char* host, char* device, const char* name, int external,
                       std::size_t size, int constant, int global) noexcept {
  pass_on(handle, EntryPoint::variable, host, device, name, external, size, constant, global);
}

void register_managed_variable(void** handle, void** host, char* device, const char* name,
                               int external, std::size_t size, int constant, int global) noexcept {
  pass_on(handle, EntryPoint::managed, host, device, name, external, size, constant, global);
}

void register_texture(void** handle, const void* host, const void** device, const char* name,
                      int dimensions, int normalized, int external) noexcept {
  pass_on(handle, EntryPoint::texture, host, device, name, dimensions, normalized, external);
}

void register_surface(void** handle, const void* host, const void** device, const char* name,
                      int dimensions, int external) noexcept {
  pass_on(handle, EntryPoint::surface, host, device, name, dimensions, external);
}

void** runtime_handle(void** handle) noexcept {
  return with_binary(handle, [](const Binary& /*binary*/) {});
}

}  // namespace cuload::detail
