// Records a need in the program or library itself, for `run_check --for`. Not for direct use.
//
// The section .cuload holds NUL-terminated strings: "<library> <CUDA> <its own version, if any>".
// The rest is marks among the file's constants, since a linker drops those one by one with the code
// that uses them. Each is CULOAD_MARK and one of these:
//
//   needs <library> <version of its headers, if any>
//   optional <library> <the same>
//   calls <library> <function>
//   asks          the file tests for functions by name
#pragma once

#include <cuload/detail/attributes.hpp>

#define CULOAD_MARK "@cuload "

// Defines `name`, the text of a function's name, as the end of its mark. The mark is an array: a
// literal could not be dropped alone, and the linker would merge the bare name into it.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a name and literals.
#define CULOAD_MARKED_NAME(name, library, function)                            \
  static const char name##_mark[] = CULOAD_MARK "calls " library " " function; \
  const char* const name = name##_mark + (sizeof name##_mark - sizeof function)
// NOLINTEND(bugprone-macro-parentheses)

#if defined(_MSC_VER)
#pragma section(".cuload", read)
#define CULOAD_IN_RECORD __declspec(allocate(".cuload"))
#elif defined(__APPLE__)
#define CULOAD_IN_RECORD __attribute__((used, section("__TEXT,.cuload")))
#else
#define CULOAD_IN_RECORD __attribute__((used, section(".cuload")))
#endif

namespace cuload::detail {
namespace {

/// A constructor refers to the text, since no linker drops what a constructor needs.
struct RecordKeeper {
  explicit RecordKeeper(const char* text) noexcept {
    [[maybe_unused]] const char* volatile kept = text;
  }
};

}  // namespace
}  // namespace cuload::detail

// One for each source file: compilers disagree on inline variables that share a named section.
#define CULOAD_RECORD(library, text, use)                              \
  CULOAD_IN_RECORD static const char library##_record[] = text;        \
  static const RecordKeeper library##_record_keeper(library##_record); \
  static const RecordKeeper library##_use_keeper(CULOAD_MARK use);

// Each major's symbol is in an object of its own in cuload's archive, and all those objects define
// one more. So a module that refers to two majors does not link.
#define CULOAD_BUILT_FOR(library, major)                       \
  extern "C" CULOAD_HIDDEN char cuload_built_for_cuda_##major; \
  static const RecordKeeper library##_major_keeper(&cuload_built_for_cuda_##major);
