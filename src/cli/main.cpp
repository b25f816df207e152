#include <cerrno>
#include <cstdio>
#include <system_error>

#include "cli/commands.hpp"
#include "cli/session.hpp"
#include "probe/isolated.hpp"

namespace cuload::impl {

void print(std::string_view output) {
  if (std::fwrite(output.data(), 1, output.size(), stdout) != output.size() ||
      std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
}

void complain(std::string_view message) {
  std::fputs(text("run_check: {}\n", printable(message)).c_str(), stderr);
}

namespace {

int run(int argc, const char* const* argv) {
  if (argc == 2 && argv[1] == probe_argument) serve_job();
  const auto parsed = parse_options(argc, argv);
  if (const int* exit_code = std::get_if<int>(&parsed)) return *exit_code;
  const auto& options = std::get<Options>(parsed);
  switch (options.command) {
    case Command::why: return why_command(options);
    case Command::env: return env_command(options);
    case Command::exec: return exec_command(options);
    case Command::explain: return explain_command(options);
    default: return check_command(options);
  }
}

}  // namespace
}  // namespace cuload::impl

int main(int argc, char** argv) {
  try {
    return cuload::impl::run(argc, argv);
  } catch (const std::exception& error) {
    cuload::impl::complain(error.what());
    return cuload::impl::exit_misuse;
  }
}
