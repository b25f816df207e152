// What an installed Python package, or an application's folder, consists of.
#pragma once

#include "machine/packages.hpp"

namespace cuload::impl {

struct Distribution {
  Package wheel;       ///< For a folder, its path is the name and the home, and there is no record.
  Strings binaries{};  ///< Shared libraries, extension modules and, in a folder, programs.
  Strings gone{};      ///< The libraries that its record lists, and that are not there.
  Strings modules{};   ///< The names that a script imports it by.

  [[nodiscard]] bool is_folder() const { return wheel.record.empty(); }
};

/// Returns the packages that the active Python sees, each name once. See `wheels_in`.
std::vector<Package> installed_wheels(const Machine& machine, std::string_view patterns = "*");
std::optional<Package> installed_wheel(const Machine& machine, std::string_view name);

Distribution read_distribution(const Machine& machine, const Package& wheel);
Distribution read_application(const Machine& machine, const std::string& folder);

struct Imports {
  Strings certain;  ///< At the top level, so that a failure ends the import.
  Strings any;      ///< Also those under a condition or a try.
};

/// Returns the dotted names that the package's first modules import. They are read, and never run.
Imports imports_of(const Machine& machine, const Distribution& distribution);

/// Returns the name that a binary is imported by, such as "torchvision._C".
std::string module_name(const Distribution& distribution, const std::string& binary);

/// Returns the Python that a module's file name is for. It is unknown for one that any release
/// loads.
Version python_in_name(const std::string& binary);

/// Returns the module that a script imports the package by, or an empty string if it has none.
std::string main_module(const Distribution& distribution);

}  // namespace cuload::impl
