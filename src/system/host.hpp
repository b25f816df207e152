// This process and the computer under it.
#pragma once

#include <cstdio>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cuload::impl {

using Environment = std::map<std::string, std::string, std::less<>>;

/// Empty in a set-uid process, whose environment is not to be trusted.
Environment current_environment();

/// The environment that the process started with, which is the one the system's loader read.
std::optional<Environment> startup_environment();

/// One variable of `current_environment()`, or "".
std::string current_variable(const char* name);

struct Identity {
  unsigned user = 0;
  std::vector<unsigned> groups{};
};
Identity current_identity();

std::string working_folder();

/// The ELF machine number of the CPU that this code was built for.
unsigned host_cpu();

bool is_terminal(std::FILE* stream);

}  // namespace cuload::impl
