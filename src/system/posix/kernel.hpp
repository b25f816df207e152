// What POSIX leaves out. linux/ and macos/ each supply it, along with the rest of host.hpp and
// modules.hpp.
#pragma once

#include <sys/types.h>

#include <string_view>

#include "system/host.hpp"

namespace cuload::impl {

char** environment_entries();

/// Connected stream sockets that close on exec.
bool open_socket_pair(int (&ends)[2]);

/// Fails with EPIPE where `send` would raise SIGPIPE.
ssize_t send_quietly(int socket, std::string_view bytes);

// A child calls both, and one of them makes it die with its parent. The first is safe after a fork.
void follow_parent_before_exec();
void follow_parent_after_exec();

/// Looks on this process's PATH. Returns the error number.
int execute_from_path(char* const* command, char* const* environment);

/// Adds "NAME=value", unless that name is there.
void add_assignment(Environment& environment, std::string_view assignment);

}  // namespace cuload::impl
