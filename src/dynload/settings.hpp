// What this module has been told: the headers that it was built with, and its overrides.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "machine/machine.hpp"
#include "search/need.hpp"

namespace cuload::detail {
struct Binding;
}

namespace cuload::impl {

/// An empty path takes the override back.
void set_override(const Library& library, std::string_view path);

void add_further_name(const Library& library, std::string_view name);

/// A null library stands for all but the driver's.
void add_further_directory(const Library* library, std::string_view path);

/// Returns a text that changes whenever the host changes where or how the library is looked for.
std::string search_settings(const Library& library);

/// Returns the override in force, as it was given, or an empty string.
std::string override_of(const Library& library);

/// This machine as this process sees it now.
Machine process_machine();

/// Returns what typed calls through this binding need.
NeedSet needs_of(const detail::Binding& binding);

/// One that this module has declared with CULOAD_LIBRARY, in any case of letters; else null.
const detail::Binding* find_user_binding(std::string_view name);

bool is_linked_as_optional(const Library& library);

/// Returns the names of the libraries that `cuload_link` gave this module.
Strings linked_libraries();

/// Fills in the versions that the target leaves open from the headers of this module.
NeedSet with_linked_versions(NeedSet wanted);

}  // namespace cuload::impl
