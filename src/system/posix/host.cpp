#include "system/host.hpp"

#include <elf.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "system/files.hpp"

namespace cuload::impl {
namespace {

bool is_privileged() { return getauxval(AT_SECURE) != 0; }

void add_assignment(Environment& environment, std::string_view assignment) {
  const size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) return;
  environment.emplace(assignment.substr(0, equals), assignment.substr(equals + 1));
}

}  // namespace

Environment current_environment() {
  Environment environment;
  if (is_privileged()) return environment;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    add_assignment(environment, *entry);
  }
  return environment;
}

std::optional<Environment> startup_environment() {
  Environment environment;
  if (is_privileged()) return environment;
  const File file("/proc/self/environ");
  std::string block;
  for (std::string more; !(more = file.read(block.size(), 16384)).empty();) block += more;
  for (const std::string& entry : words(block, std::string_view("\0", 1))) {
    add_assignment(environment, entry);
  }
  // A program that sets its own title has overwritten the block.
  if (environment.empty()) return std::nullopt;
  return environment;
}

std::string current_variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

Identity current_identity() {
  std::vector<gid_t> groups(static_cast<size_t>(std::max(getgroups(0, nullptr), 0)));
  const int count = getgroups(static_cast<int>(groups.size()), groups.data());
  groups.resize(std::min(groups.size(), static_cast<size_t>(std::max(count, 0))));
  groups.push_back(getegid());
  return {geteuid(), {groups.begin(), groups.end()}};
}

std::string working_folder() {
  char path[PATH_MAX];
  return getcwd(path, sizeof path) != nullptr ? path : "/";
}

unsigned host_cpu() {
#if defined(__x86_64__)
  return EM_X86_64;
#elif defined(__aarch64__)
  return EM_AARCH64;
#elif defined(__powerpc64__)
  return EM_PPC64;
#else
  return EM_NONE;
#endif
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

System host_system() { return System::linux_kernel; }

Strings program_arguments(int argc, char** argv) { return {argv, argv + argc}; }

void prepare_console() {}

std::string system_folder() { return {}; }
std::string windows_folder() { return {}; }
bool searches_path_for_dlls() { return false; }
std::string parent_program_name() { return {}; }
std::vector<DisplayAdapter> display_adapters() { return {}; }

}  // namespace cuload::impl
