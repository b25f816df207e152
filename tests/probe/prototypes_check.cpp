// Holds every prototype and constant that cuload declares against NVIDIA's headers. It passes by
// compiling.
#define __CUDA_RUNTIME_H__  // Keeps out the templates that overload the functions.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <cudnn.h>

#include <type_traits>

#include "dynload/reported_version.hpp"
#include "probe/prototypes.hpp"

// A toolkit need not have these two. `./dev test-releases` brings them, and then insists.
#if __has_include(<nccl.h>) || defined(CULOAD_TEST_ALL_HEADERS)
#include <nccl.h>
#define IF_nccl(...) __VA_ARGS__
#else
#define IF_nccl(...)
#endif
#if __has_include(<nvml.h>) || defined(CULOAD_TEST_ALL_HEADERS)
#include <nvml.h>
#define IF_nvml(...) __VA_ARGS__
#else
#define IF_nvml(...)
#endif
#define IF_cuda(...) __VA_ARGS__
#define IF_cudart(...) __VA_ARGS__
#define IF_cublas(...) __VA_ARGS__
#define IF_cudnn(...) __VA_ARGS__

namespace cuload::impl::nv {
namespace {

/// Equal, but for an int in place of an enum and a void* in place of a handle.
template <class Ours, class Theirs>
constexpr bool stands_for() {
  if constexpr (std::is_enum_v<Theirs>) {
    return std::is_same_v<Ours, int> && sizeof(Theirs) == sizeof(int);
  } else if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    using Pointee = std::remove_pointer_t<Theirs>;
    return std::is_class_v<Pointee> ? std::is_same_v<Ours, Handle>
                                    : stands_for<std::remove_pointer_t<Ours>, Pointee>();
  } else {
    return std::is_same_v<Ours, Theirs>;
  }
}

template <class Ours, class Theirs>
constexpr bool matches = false;

template <class Result, class... Ours, class TheirResult, class... Theirs>
requires(sizeof...(Ours) ==
         sizeof...(Theirs)) constexpr bool matches<Result(Ours...), TheirResult(Theirs...)> =
    stands_for<Result, TheirResult>() && (stands_for<Ours, Theirs>() && ...);

static_assert(!matches<int(Handle, unsigned), decltype(::cuMemAlloc_v2)>);
static_assert(!matches<int(DevicePointer*, unsigned), decltype(::cuMemAlloc_v2)>);
static_assert(!matches<int(int*), decltype(::cuDeviceGet)>);

// The second test catches a name that the headers have since renamed to a newer function.
#define SPELT(name) #name
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration.
#define CHECK_FUNCTION(library, name, parameters)                               \
  IF_##library(static_assert(matches<int parameters, decltype(::name)>, #name); \
               static_assert(sizeof(#name) == sizeof(SPELT(name)), #name);)
#define CHECK_CONSTANT(library, name, theirs, value) \
  IF_##library(static_assert((name) == static_cast<int>(theirs), #theirs);)
// NOLINTEND(bugprone-macro-parentheses)
CULOAD_PROBE_FUNCTIONS(CHECK_FUNCTION)
CULOAD_PROBE_CONSTANTS(CHECK_CONSTANT)

static_assert(matches<VersionThroughPointer, decltype(::cudaRuntimeGetVersion)>);
static_assert(matches<VersionByProperty, decltype(::cublasGetProperty)>);
static_assert(matches<VersionByProperty, decltype(::cublasLtGetProperty)>);
static_assert(matches<VersionAsResult, decltype(::cudnnGetVersion)>);
static_assert(MAJOR_VERSION == 0 && MINOR_VERSION == 1 && PATCH_LEVEL == 2);
IF_nccl(static_assert(matches<VersionThroughPointer, decltype(::ncclGetVersion)>);)

}  // namespace
}  // namespace cuload::impl::nv
