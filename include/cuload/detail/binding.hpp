// What generated bindings are made of. Not for direct use.
#pragma once

#include <atomic>
#include <cuload/detail/attributes.hpp>
#include <cuload/detail/record.hpp>
#include <cuload/version.hpp>

// Unoptimised, std::atomic's functions would be exported by the host, and they are slow to compile
// for a whole library.
#if defined(__GNUC__)
#define CULOAD_SLOT(Pointer) Pointer
#define CULOAD_SLOT_READ(slot) __atomic_load_n(&(slot), __ATOMIC_ACQUIRE)
#define CULOAD_SLOT_WRITE(slot, value) __atomic_store_n(&(slot), value, __ATOMIC_RELEASE)
#else
#define CULOAD_SLOT(Pointer) ::std::atomic<Pointer>
#define CULOAD_SLOT_READ(slot) (slot).load(::std::memory_order_acquire)
#define CULOAD_SLOT_WRITE(slot, value) (slot).store(value, ::std::memory_order_release)
#endif

namespace cuload::detail {

/// What the user says of a library of their own.
struct OwnLibrary {
  const char* const* files;  ///< Null ends the list.
  const char* least_version = "";
  const char* version_function = nullptr;
  Version (*read_version)(void* function) = nullptr;
};

/// One library that a target was built for, with the versions that its headers state.
struct Binding {
  const char* library;
  Version cuda;
  Version version;
  bool is_optional = false;
  const OwnLibrary* own = nullptr;
};

/// Tells `try_load` and `check` of a binding. It only joins a list: nothing is read or loaded.
struct Registration {
  explicit Registration(const Binding& registered) noexcept;

  const Binding* binding;
  const Registration* next = nullptr;
};

/// Loads the library if need be, and gives the function's address or throws.
CULOAD_SAME_ABI void* resolve(const Binding& binding, const char* function);

/// A function's address. It starts at `bind`, which overwrites it, so later calls take no branch.
template <class Symbol, class Result, class... Arguments>
struct CULOAD_HIDDEN Slot {
  using Pointer = Result (*)(Arguments...);

  static Result bind(Arguments... arguments) {
    const auto real = reinterpret_cast<Pointer>(resolve(Symbol::binding(), Symbol::name()));
    CULOAD_SLOT_WRITE(address, real);
    return real(arguments...);
  }

  static inline CULOAD_SLOT(Pointer) address{&bind};
};

template <class Symbol, class Result, class... Arguments>
CULOAD_HIDDEN inline Result call(Arguments... arguments) {
  return CULOAD_SLOT_READ((Slot<Symbol, Result, Arguments...>::address))(arguments...);
}

}  // namespace cuload::detail

// CULOAD_BIND(cudnn, size_t, cudnnGetVersion, (void), ()) defines `size_t cudnnGetVersion(void)`,
// which calls through a slot of its own. A function that is never called emits no code and no slot.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration.
#define CULOAD_BIND(library, Result, function, parameters, arguments) \
  CULOAD_HIDDEN inline Result function parameters {                   \
    struct CuloadSymbol {                                             \
      static const char* name() {                                     \
        CULOAD_MARKED_NAME(cuload_name, #library, #function);         \
        return cuload_name;                                           \
      }                                                               \
      static const ::cuload::detail::Binding& binding() {             \
        return ::cuload::detail::library##_binding;                   \
      }                                                               \
    };                                                                \
    return ::cuload::detail::call<CuloadSymbol, Result> arguments;    \
  }
// NOLINTEND(bugprone-macro-parentheses)
