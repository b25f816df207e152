// Fixes that go through a package manager: the one that owns the user's files or environment.
#pragma once

#include <optional>
#include <vector>

#include "diagnostics/fixes/change_search.hpp"
#include "machine/packages.hpp"

namespace cuload::impl {

/// Installs the libraries, and puts them where the target's loader looks. `replacing` is the file
/// that they are to take the place of, or an empty string.
Plan install_fix(const Context& context, const std::vector<WantedLibrary>& libraries,
                 const std::string& replacing = "");

/// Replaces `file`, of release `now`, which lacks something that `least` has, if that is known.
Plan newer_release_fix(const Context& context, WantedLibrary wanted, const std::string& file,
                       Version now, Version least);

/// Replaces the copy that was found with release `least` or a newer one.
Plan upgrade_fix(const Context& context, const Resolved& resolved, Version least);

/// Installs packages beside the target's own.
Plan installing(const Context& context, std::string summary, std::vector<PackageSpec> packages);

/// Writes a package's files again.
Plan reinstall_fix(const Context& context, const Package& package);

/// Removes packages that overlap, all of them, and installs the one to keep.
Plan untangle_fix(const Context& context, const std::vector<Package>& packages,
                  const Package& kept);

/// Installs or upgrades a library of the system, such as zlib, for the file that needs it.
Plan host_library_fix(const Context& context, const std::string& soname, const std::string& near);

/// "pip package nvidia-cudnn-cu12 9.10.2.21"
std::string describe(const Package& package);

}  // namespace cuload::impl
