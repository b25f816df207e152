// The names, versions and version specifiers of Python's packages.
#pragma once

#include "machine/package_list.hpp"

namespace cuload::impl {

/// Returns "jax" for "jax[cuda12]>=0.4".
std::string name_in(std::string_view requirement);

/// Returns -1, 0 or 1 by the order of PEP 440. Text that is no version comes before all versions.
int compare_versions(std::string_view one, std::string_view other);

/// Returns whether a release meets a specifier such as ">=2.1,<3" or "==2.4.*", as pip judges one
/// that is installed: a pre-release counts too. A clause that cannot be read is met.
bool satisfies(std::string_view release, std::string_view specifier);

}  // namespace cuload::impl
