#include "cli/commands.hpp"
#include "cli/session.hpp"
#include "probe/isolated.hpp"

namespace cuload::impl {
namespace {

int run(const Strings& arguments) {
  if (arguments.size() == 2 && arguments[1] == probe_argument) serve_job();
  prepare_console();
  const auto parsed = parse_options(arguments);
  if (const int* exit_code = std::get_if<int>(&parsed)) return *exit_code;
  const auto& options = std::get<Options>(parsed);
  switch (options.command) {
    case Command::why: return why_command(options);
    case Command::env: return env_command(options);
    case Command::exec: return exec_command(options);
    case Command::explain:
      return options.log.empty() ? explain_command(options) : log_command(options);
    case Command::advise: return advise_command(options);
    case Command::snapshot: return snapshot_command(options);
    case Command::compare: return compare_command(options);
    default: return check_command(options);
  }
}

}  // namespace
}  // namespace cuload::impl

int main(int argc, char** argv) {
  try {
    return cuload::impl::run(cuload::impl::program_arguments(argc, argv));
  } catch (const std::bad_alloc&) {
    std::fputs("run_check: there is not enough memory.\n", stderr);
  } catch (const std::exception& error) {
    cuload::impl::complain(error.what());
  }
  return cuload::impl::exit_misuse;
}
