// What to do about a faulty file, other than steering the loader round it.
#pragma once

#include <vector>

#include "diagnostics/fixes/change_search.hpp"
#include "machine/packages.hpp"

namespace cuload::impl {

/// With `has_change`, a change of the environment comes before these.
Plans fixes_for(const Context& context, const Fault& fault, const WantedLibrary& wanted,
                bool has_change);

/// For a Windows process that does not search PATH.
Plan adding_dll_directory(const std::string& folder);

/// Packages that own the same file, with what has come of it.
Diagnosis conflict_finding(const Context& context, const std::vector<Package>& owners,
                           const std::string& consequence);

}  // namespace cuload::impl
