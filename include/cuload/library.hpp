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
#include <cuload/detail/drop_in.hpp>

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

template <class Signature>
CULOAD_HIDDEN Version read_version_with(Version (*reader)(Signature*), void* function) {
  return reader(reinterpret_cast<Signature*>(function));
}

}  // namespace cuload::detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations.

/// Declares a library by its file names, the best first. Use it outside any namespace; a header is
/// fine. `name` then serves try_load, has_function, set_directory and CULOAD_<NAME>_DIR.
#define CULOAD_LIBRARY(name, ...) CULOAD_DETAIL_LIBRARY(name, ({name##_files}), __VA_ARGS__)

/// The same for a library that must be of the major of `least`, and no older. Once it is open,
/// `reader` is given its `function`, as in `cuload::Version read(const char* (*zlibVersion)())`.
#define CULOAD_LIBRARY_WITH_VERSION(name, least, function, reader, ...)                     \
  CULOAD_DETAIL_LIBRARY(name,                                                               \
                        ({name##_files, least, #function,                                   \
                          [](void* found) { return read_version_with(::reader, found); }}), \
                        __VA_ARGS__)

#define CULOAD_DETAIL_BARE(...) __VA_ARGS__
#define CULOAD_DETAIL_LIBRARY(name, own, ...)                                               \
  namespace cuload::detail {                                                                \
  CULOAD_HIDDEN inline constexpr const char* name##_files[] = {__VA_ARGS__, nullptr};       \
  CULOAD_HIDDEN inline constexpr OwnLibrary name##_own CULOAD_DETAIL_BARE own;              \
  CULOAD_HIDDEN inline constexpr Binding name##_binding{#name, {}, {}, false, &name##_own}; \
  CULOAD_HIDDEN inline constexpr DropIn name##_drop_in{&name##_binding, {}, {}, {}};        \
  CULOAD_HIDDEN inline const Registration name##_registration CULOAD_EARLY{name##_binding}; \
  }                                                                                         \
  static_assert(true)

/// Defines a function's real C name, for unchanged sources. Use it in one source file, outside any
/// namespace. Where the function cannot be reached, the cause is logged and it returns `failure`:
///
///   CULOAD_DROP_IN_FUNCTION(zlib, int, deflateEnd, (z_streamp stream), (stream), Z_VERSION_ERROR);
#define CULOAD_DROP_IN_FUNCTION(library, Result, function, parameters, arguments, failure) \
  CULOAD_FORWARD(library, Result, function, parameters, arguments, reach, , failure)       \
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
