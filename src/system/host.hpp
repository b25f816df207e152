// This process and the computer under it.
#pragma once

#include <cstdio>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/text.hpp"

namespace cuload::impl {

/// "linux", "windows" or "macos".
std::string_view host_system();

/// Windows ignores the case of names, so there they are in upper case.
using Environment = std::map<std::string, std::string, std::less<>>;

/// Set-uid or the like, so that whoever started the process is not to be trusted.
bool is_privileged();

/// Empty in a set-uid process, whose environment is not to be trusted.
Environment current_environment();

/// Returns the environment that the process started with, which is the one the system's loader
/// read.
std::optional<Environment> startup_environment();

/// One variable of `current_environment()`, or an empty string.
std::string current_variable(const char* name);

struct Identity {
  unsigned user = 0;
  std::vector<unsigned> groups{};
};
Identity current_identity();

std::string working_folder();

/// Returns the ELF machine number of the CPU that this code was built for.
unsigned host_cpu();

bool is_terminal(std::FILE* stream);

/// Returns the arguments of `main` in UTF-8, the program's own name first.
Strings program_arguments(int argc, char** argv);

/// Makes the standard streams carry UTF-8 and ANSI colours unchanged, and a write that fails give
/// an error and not a signal. For programs only, since it affects the whole process.
void prepare_console();

/// False where there is no fork, or no memory to note the handlers.
bool call_around_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) noexcept;

// What only Windows has. Elsewhere each of these is empty, or false.

/// "C:/Windows/System32".
std::string system_folder();
/// "C:/Windows".
std::string windows_folder();

/// Returns whether LoadLibrary looks on PATH in this process: SetDefaultDllDirectories ends that.
bool searches_path_for_dlls();

/// Returns the file name of the program that started this one, in lower case: "pwsh.exe",
/// "cmd.exe".
std::string parent_program_name();

struct DisplayAdapter {
  std::string name;            ///< "NVIDIA GeForce RTX 3090", or Windows' stand-in for it.
  std::string driver_version;  ///< As Windows counts: "32.0.15.6094". Empty without a driver.
  std::string provider;        ///< Of the driver: "NVIDIA", or "Microsoft" for the basic one.
  unsigned device_id = 0;      ///< On the PCI bus.
  unsigned problem = 0;        ///< Device Manager's code, such as 22 (disabled) or 43; else 0.
};

/// NVIDIA's display devices on the PCI bus, whether or not they have a driver.
std::vector<DisplayAdapter> display_adapters();

}  // namespace cuload::impl
