#include "system/posix/kernel.hpp"

#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "system/files.hpp"

namespace cuload::impl {

std::string_view host_system() { return "linux"; }

bool is_privileged() { return getauxval(AT_SECURE) != 0; }

char** environment_entries() { return environ; }

std::optional<Environment> startup_environment() {
  Environment environment;
  if (is_privileged()) return environment;
  const File file("/proc/self/environ");
  std::string block;
  for (std::string more; !(more = file.read(block.size(), 4096)).empty();) block += more;
  for (const std::string& entry : words(block, std::string_view("\0", 1))) {
    add_assignment(environment, entry);
  }
  // A program that sets its own title has overwritten the block.
  if (environment.empty()) return std::nullopt;
  return environment;
}

bool open_socket_pair(int (&ends)[2]) {
  return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
}

ssize_t send_quietly(int socket, std::string_view bytes) {
  return send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

void follow_parent_before_exec() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

void follow_parent_after_exec() {}

int execute_from_path(char* const* command, char* const* environment) {
  execvpe(command[0], command, environment);
  return errno;
}

}  // namespace cuload::impl
