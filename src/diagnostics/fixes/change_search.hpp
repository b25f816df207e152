// Finds the smallest change of the environment that removes a problem, by making it and searching
// again.
#pragma once

#include <optional>
#include <vector>

#include "diagnostics/fixes/context.hpp"
#include "targets/all_copies.hpp"

namespace cuload::impl {

/// A file of the library at fault, wherever it lies.
struct Candidate {
  FoundCopy copy;
  bool right_release = false;    ///< Its soname is one that is wanted.
  std::optional<Fault> fault{};  ///< For the right release: why it would not do either.
  Strings files{};               ///< What it loads, where it would do.

  [[nodiscard]] bool suitable() const { return right_release && !fault; }
};

/// The library that a problem is to be solved by, with the CUDA that it belongs to.
struct WantedLibrary {
  Need need;  ///< Its library is null for a file that is not NVIDIA's.
  Version cuda;
  Strings sonames;
  std::string bare_name;  ///< Where the target asks for libx.so.

  [[nodiscard]] bool is_named(std::string_view name) const {
    return fits_any(name, join(sonames, " "));
  }
  bool is_for_newest = false;  ///< The need's version is only a bound, which may not be enough.
};

WantedLibrary wanted_for(const Context& context, const Problem& problem);

std::vector<Candidate> candidates_for(const Context& context, const WantedLibrary& wanted);

struct VerifiedChange {
  Plan change;
  const Candidate* candidate;  ///< The copy that it leads to, where that is known.
  Resolution found;            ///< Of searching again.
};

/// Through variables and a folder of links.
std::optional<VerifiedChange> find_change(const Context& context, const Problem& problem,
                                          const WantedLibrary& wanted,
                                          const std::vector<Candidate>& candidates);

/// By making an install's own links again, where its real files are whole.
std::optional<VerifiedChange> find_repair(const Context& context, const Problem& problem,
                                          const WantedLibrary& wanted);

/// Returns the folder of links for this target in the user's cache; an empty string where the user
/// has no cache to write to.
std::string links_folder(const Context& context);

}  // namespace cuload::impl
