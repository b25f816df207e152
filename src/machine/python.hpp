// Python environments, found from their files. No interpreter is run.
#pragma once

#include <string>

#include "machine/machine.hpp"

namespace cuload::impl {

/// The first program with this name on PATH, or "".
std::string find_on_path(const Machine& machine, std::string_view name);

/// Whether what the user typed is a path, and not a bare name.
bool is_path(const Machine& machine, std::string_view typed);

/// The interpreter of an installation or an environment, or "".
std::string python_in(const Machine& machine, const std::string& prefix);

/// The installation or the environment that a site-packages folder belongs to.
std::string prefix_of_site(const Machine& machine, const std::string& site);

/// The interpreter that was chosen, else the one that `python` would start, or "".
std::string active_python(const Machine& machine);

/// The interpreter that a path, an environment's folder or a command's name stands for, or "".
std::string python_meant_by(const Machine& machine, const std::string& typed);

/// Of the active interpreter, where its folders show it.
Version python_version(const Machine& machine);

/// The site-packages folders below an installation or an environment.
Strings sites_under(const Machine& machine, const std::string& prefix);

/// Those that the active interpreter imports from, in its order.
Strings active_sites(const Machine& machine);

/// The site-packages folder that holds `path`, or "".
std::string site_holding(const std::string& path);

}  // namespace cuload::impl
