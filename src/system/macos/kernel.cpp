#include "system/posix/kernel.hpp"

#include <crt_externs.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/event.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <thread>

namespace cuload::impl {

std::string_view host_system() { return "macos"; }

bool is_privileged() { return issetugid() != 0; }

// A shared library cannot link to `environ` here.
char** environment_entries() { return *_NSGetEnviron(); }

std::optional<Environment> startup_environment() { return std::nullopt; }

bool open_socket_pair(int (&ends)[2]) {
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) return false;
  const int on = 1;
  for (const int end : ends) {
    fcntl(end, F_SETFD, FD_CLOEXEC);
    setsockopt(end, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on);
  }
  return true;
}

ssize_t send_quietly(int socket, std::string_view bytes) {
  return send(socket, bytes.data(), bytes.size(), 0);
}

void follow_parent_before_exec() {}

void follow_parent_after_exec() {
  std::thread([parent = getppid()] {
    const int queue = kqueue();
    struct kevent event {};
    EV_SET(&event, static_cast<uintptr_t>(parent), EVFILT_PROC, EV_ADD, NOTE_EXIT, 0, nullptr);
    if (kevent(queue, &event, 1, nullptr, 0, nullptr) == 0) {
      while (kevent(queue, nullptr, 0, &event, 1, nullptr) < 0 && errno == EINTR) continue;
      _exit(1);
    }
    if (getppid() != parent) _exit(1);
  }).detach();
}

int execute_from_path(char* const* command, char* const* environment) {
  posix_spawnattr_t attributes{};
  if (const int error = posix_spawnattr_init(&attributes); error != 0) return error;
  // With this flag the new program takes this process's place.
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETEXEC);
  const int error = posix_spawnp(nullptr, command[0], nullptr, &attributes, command, environment);
  posix_spawnattr_destroy(&attributes);
  return error;
}

}  // namespace cuload::impl
