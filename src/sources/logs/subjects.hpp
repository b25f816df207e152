// What the name of a file, a symbol or a package says, whichever program printed it.
#pragma once

#include <optional>

#include "catalog/log_messages.hpp"

namespace cuload::impl {

/// Returns null for a library that has nothing to do with GPU software.
const LoggedFileKind* logged_kind_of(std::string_view name);

/// Returns nothing for a symbol that is neither NVIDIA's nor a framework's.
std::optional<SymbolKind> kind_of_symbol(std::string_view name);

// These take an import name.

bool is_framework_package(std::string_view name);

/// Returns whether the package has GPU code or links to a framework, and is not a framework.
bool is_extension_package(std::string_view name);

/// Returns whether a module such as "vllm._C" is named as the compiled part of such a package is.
bool is_kernel_module(std::string_view dotted_name);

}  // namespace cuload::impl
