// Looks far wider than any loader, to tell a user where a library really is. Nothing is loaded
// because it was found here.
#pragma once

#include <string>
#include <vector>

#include "search/places.hpp"
#include "targets/target.hpp"

namespace cuload::impl {

/// How a folder came to be known.
enum class FoundThrough { malformed_entry, other_variable, ordinary };

struct FoundCopy {
  SearchFolder place;  ///< Its origin is the variable, unless it was found in the ordinary way.
  FoundThrough through = FoundThrough::ordinary;
  std::string entry{};  ///< The malformed entry, as it is spelt.
  std::string path{};
};

/// Every file of this library's, whatever its release and state. `library` may be null, for a file
/// that is not NVIDIA's and is known only by `name`.
std::vector<FoundCopy> find_all_copies(const Machine& machine, const Target& target,
                                       const Library* library, const std::string& name);

/// As `choose_cuda`, but copies that no search comes to count as installed too.
Version choose_cuda_widely(const Machine& machine, const std::vector<Need>& needs);

/// Returns what may be folders in a search path, or in a linker's flags.
Strings entries_of_variable(const Machine& machine, const std::string& value);

/// Returns the folders that an entry of a search path names once its typing errors are corrected.
Strings folders_spelt_in(const Machine& machine, const std::string& entry);

/// Returns the folders that ld.so.conf lists, and that ldconfig would put in the cache.
Strings configured_folders(const Machine& machine);

/// Returns the Python environments that may hold the target's wheels, the nearest first.
Strings sites_near(const Machine& machine, const Target& target);

}  // namespace cuload::impl
