// What the real C names of DROP_IN are made of. Not for direct use.
#pragma once

#include <cstddef>
#include <cstdio>
#include <cuload/detail/binding.hpp>
#include <type_traits>

namespace cuload::detail {

struct NamedStatus {
  int value;
  const char* name;
};

/// A library's binding, with the statuses that its calls give where they cannot be made.
struct DropIn {
  const Binding* binding;
  NamedStatus success;
  NamedStatus not_loaded;
  NamedStatus no_function;
};

/// A function's address; or null, and the status to return.
struct Reached {
  void* address;
  int status;
};

/// As `resolve`, but a failure is logged once and given to the handler. Only the handler throws.
Reached reach(const DropIn& library, const char* function);

/// For the functions that put a status into words. They are called while a failure is being
/// reported, so the handler is left out.
Reached reach_quietly(const DropIn& library, const char* function) noexcept;

/// Logs the cause, once, where the status that a library gave is the machine's fault.
void note_status(const DropIn& library, int status) noexcept;

/// Passes on what a function's first call returned. Later calls do not come here.
template <class Status>
struct CULOAD_HIDDEN FirstStatus {
  const DropIn& library;

  Status operator()(Status status) const {
    if (status != Status()) note_status(library, static_cast<int>(status));
    return status;
  }
};

enum class Wording { name, text };

/// Never null, and valid for good. The text of a load's status says why the load failed.
const char* word_status(const DropIn& library, Wording wording, int status) noexcept;

template <class Result, class = void>
struct HoldsStatus : std::false_type {};
template <class Result>
struct HoldsStatus<Result, std::void_t<decltype(Result::err)>> : std::true_type {};

/// What a function that has no library behind it returns.
template <class Status, class Result>
CULOAD_HIDDEN Result failed_result([[maybe_unused]] int status) {
  if constexpr (std::is_same_v<Result, Status>) {
    return static_cast<Status>(status);
  } else if constexpr (HoldsStatus<Result>::value) {
    return {static_cast<Status>(status), {}};
  } else if constexpr (std::is_same_v<Result, long>) {
    return -1;  // A count of bytes, where zero would be the end of the file.
  } else if constexpr (std::is_same_v<Result, const char*>) {
    return "";
  } else {
    return Result();
  }
}

/// Answers in place of cudaGetErrorString and its kin, in each of the shapes that they have.
template <class Status>
struct CULOAD_HIDDEN Words {
  const DropIn& library;
  Wording wording;

  const char* operator()(Status status) const { return word_status(library, wording, status); }
  Status operator()(Status status, const char** text) const {
    if (text != nullptr) *text = (*this)(status);
    return Status();
  }
  // These two are asked for the last error.
  const char* operator()(const void* /*handle*/) const {
    return word_status(library, wording, library.not_loaded.value);
  }
  void operator()(char* text, std::size_t size) const {
    if (text != nullptr) std::snprintf(text, size, "%s", (*this)(nullptr));
  }
};

}  // namespace cuload::detail

// Weak, so that two object libraries may both have the names, and a static cudart may replace them.
#if defined(__ELF__) || defined(__APPLE__)
#define CULOAD_REAL_NAME __attribute__((weak, visibility("hidden")))
#else
#define CULOAD_REAL_NAME
#endif

#if defined(__GNUC__)
#define CULOAD_ONCE __attribute__((cold))
#else
#define CULOAD_ONCE
#endif

// Defines the C function as one jump through its slot. `first` is empty, or is given the first
// call's result. What follows it is the result where the function cannot be reached.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration.
#define CULOAD_FORWARD(library, Result, function, parameters, arguments, reach, first, ...) \
  CULOAD_ONCE static Result cuload_bind_##function parameters;                              \
  static CULOAD_SLOT(decltype(&cuload_bind_##function))                                     \
      cuload_slot_##function{&cuload_bind_##function};                                      \
  static Result cuload_bind_##function parameters {                                         \
    CULOAD_MARKED_NAME(cuload_name, #library, #function);                                   \
    const auto cuload_reached =                                                             \
        ::cuload::detail::reach(::cuload::detail::library##_drop_in, cuload_name);          \
    if (cuload_reached.address == nullptr) return __VA_ARGS__;                              \
    const auto cuload_real =                                                                \
        reinterpret_cast<decltype(&cuload_bind_##function)>(cuload_reached.address);        \
    CULOAD_SLOT_WRITE(cuload_slot_##function, cuload_real);                                 \
    return first(cuload_real arguments);                                                    \
  }                                                                                         \
  extern "C" CULOAD_REAL_NAME Result function parameters {                                  \
    return CULOAD_SLOT_READ(cuload_slot_##function) arguments;                              \
  }

#define CULOAD_DROP_IN(library, Result, function, parameters, arguments)                      \
  CULOAD_FORWARD(library, Result, function, parameters, arguments, reach, ,                   \
                 ::cuload::detail::failed_result<::cuload::detail::library##_status, Result>( \
                     cuload_reached.status))

// Nothing calls this, so its mark shows that the linker has kept the unused names too.
#define CULOAD_DROP_IN_UNCALLED(library) \
  CULOAD_DROP_IN(library, void, cuload_uncalled_##library, (), ())

#define CULOAD_DROP_IN_STATUS(library, Result, function, parameters, arguments)              \
  CULOAD_FORWARD(library, Result, function, parameters, arguments, reach,                    \
                 ::cuload::detail::FirstStatus<Result>{::cuload::detail::library##_drop_in}, \
                 static_cast<Result>(cuload_reached.status))

#define CULOAD_DROP_IN_WORDS(library, Result, function, parameters, arguments, wording) \
  CULOAD_FORWARD(                                                                       \
      library, Result, function, parameters, arguments, reach_quietly, ,                \
      ::cuload::detail::Words<::cuload::detail::library##_status>{                      \
          ::cuload::detail::library##_drop_in, ::cuload::detail::Wording::wording} arguments)
// NOLINTEND(bugprone-macro-parentheses)
