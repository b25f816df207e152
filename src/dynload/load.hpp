// Opens libraries in this process. No lock is held while the system's loader runs, because a
// library's constructor may call back into cuload; threads that race find the same files.
#pragma once

#include <cuload/error.hpp>
#include <string>

#include "search/need.hpp"
#include "system/modules.hpp"

namespace cuload::impl {

struct LoadedLibrary {
  const Library* library;
  Module module;
  std::string path;
  std::string found_via;
  Version version;
  Version cuda;
  std::string override;  ///< As it was when the library was loaded.
  Strings files;         ///< All that belong to it, whether or not they have been opened.
  Strings preloaded;
  const LoadedLibrary* next = nullptr;

  /// Returns what a linked program would call: a preloaded library's function, else this one's.
  [[nodiscard]] void* symbol(const char* name) const;
};

// Each of these takes a set of one need.

/// Returns null if the library has not been loaded, or not under the present override.
const LoadedLibrary* find_loaded(const NeedSet& wanted);

/// Loads the library, or throws PreconditionNotMetError. `function` is what needs it, if anything.
/// With `needs_gpu`, a failure on a machine without a GPU names that as its cause.
const LoadedLibrary& load(const NeedSet& wanted, std::string_view function = {},
                          bool needs_gpu = false);

/// Loads the library, or returns null without working out why it cannot. May throw LimitError.
const LoadedLibrary* load_unexplained(const NeedSet& wanted);

PreconditionNotMetError precondition_error(std::string_view headline, Finding finding);
[[noreturn]] void raise_precondition(std::string_view headline, Finding finding);

}  // namespace cuload::impl
