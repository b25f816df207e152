// Loads a library of your own, such as OpenBLAS or a plug-in, with the search, the slots and the
// errors that NVIDIA's get.
//
//   CULOAD_LIBRARY(openblas, "libopenblas.so.0");
//   namespace blas {
//   CULOAD_FUNCTION(openblas, cblas_sdot);
//   }
//
// blas::cblas_sdot(...) then loads it on first use, or throws PreconditionNotMetError.
#pragma once

#include <cuload/cuload.hpp>
#include <cuload/detail/binding.hpp>

namespace cuload::detail {

template <class Symbol, class Signature>
struct Function;

template <class Symbol, class Result, class... Arguments>
struct CULOAD_HIDDEN Function<Symbol, Result(Arguments...)> {
  static Result invoke(Arguments... arguments) {
    return call<Symbol, Result, Arguments...>(static_cast<Arguments&&>(arguments)...);
  }
};

template <class Symbol, class Result, class... Arguments>
struct CULOAD_HIDDEN Function<Symbol, Result(Arguments...) noexcept>
    : Function<Symbol, Result(Arguments...)> {};

}  // namespace cuload::detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations.

/// Declares a library by its file names, the best first. Use it outside any namespace; a header is
/// fine. `name` then serves try_load, has_function, set_directory and CULOAD_<NAME>_DIR.
#define CULOAD_LIBRARY(name, ...)                                                           \
  namespace cuload::detail {                                                                \
  CULOAD_HIDDEN inline constexpr const char* name##_files[] = {__VA_ARGS__, nullptr};       \
  CULOAD_HIDDEN inline constexpr Binding name##_binding{#name, {}, {}, name##_files};       \
  CULOAD_HIDDEN inline const Registration name##_registration CULOAD_EARLY{name##_binding}; \
  }                                                                                         \
  static_assert(true)

/// Binds a C function that a header has declared. Use it inside a namespace of yours.
#define CULOAD_FUNCTION(library, function) \
  CULOAD_FUNCTION_AS(library, function, decltype(::function))

/// Binds a C function by its signature, as in CULOAD_FUNCTION_AS(plugin, start, int(const char*)).
#define CULOAD_FUNCTION_AS(library, function, ...)      \
  struct CULOAD_HIDDEN CuloadSymbol_##function {        \
    static const char* name() { return #function; }     \
    static const ::cuload::detail::Binding& binding() { \
      return ::cuload::detail::library##_binding;       \
    }                                                   \
  };                                                    \
  CULOAD_HIDDEN inline constexpr auto& function =       \
      ::cuload::detail::Function<CuloadSymbol_##function, __VA_ARGS__>::invoke

// NOLINTEND(bugprone-macro-parentheses)
