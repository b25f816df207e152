// The steps of a search, each of which yields folders. A loader is a list of these.
#pragma once

#include <string>
#include <vector>

#include "catalog/libraries.hpp"
#include "machine/machine.hpp"
#include "search/fault.hpp"

namespace cuload::impl {

using SearchFolders = std::vector<SearchFolder>;

/// Expands $ORIGIN, $LIB and $PLATFORM as glibc does for the file at `owner`.
std::string expand_tokens(const Machine& machine, std::string entry, const std::string& owner);

/// Returns the folders of an RPATH, a RUNPATH or LD_LIBRARY_PATH.
SearchFolders search_path_places(const Machine& machine, const std::string& value,
                                 const Origin& origin, const std::string& owner);

/// Returns the folders of this value of LD_LIBRARY_PATH, or on Windows of PATH.
SearchFolders loader_path_places(const Machine& machine, const std::string& value,
                                 const std::string& program = "");

/// Returns the folders of an RPATH or a RUNPATH that do not depend on where, or by whom, the
/// process was started.
SearchFolders trusted_run_path(const Machine& machine, const std::string& value,
                               const Origin& origin, const std::string& owner);

/// Returns the folders that ld.so.cache gives for this name, in its order.
SearchFolders cache_places(const Machine& machine, const std::string& name);

/// Returns the folders built into the system's loader.
SearchFolders default_places(const Machine& machine);

/// A value as a user may have typed it: quoted, with ~ or $NAME unexpanded, or naming the file.
std::string folder_meant_by(const Machine& machine, std::string_view typed);

SearchFolders prefix_places(const Machine& machine, const std::string& prefix,
                            const Origin& origin);
SearchFolders wheel_places(const Machine& machine, const Library& library, const Strings& sites);

/// For a library whose wheel no table knows: the folders of any wheel that hold one of the files.
SearchFolders wheel_places_with(const Machine& machine, const Strings& names, const Strings& sites);

/// Returns an empty result where the library has no override. Where it has one, nothing else may be
/// searched.
SearchFolders override_places(const Machine& machine, const Library& library);

using SearchStep = SearchFolders (*)(const Machine& machine, const Library& library,
                                     const Strings& names);

/// cuload's own search, after a loaded copy and an override.
std::span<const SearchStep> own_search_steps();

}  // namespace cuload::impl
