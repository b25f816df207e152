// find: prints one path and nothing else, for scripts.
#include "cli/commands.hpp"
#include "cli/open_machine.hpp"
#include "diagnostics/diagnose.hpp"
#include "diagnostics/rules/toolchain/tools.hpp"
#include "support/paths.hpp"

namespace cuload::impl {

int find_command(const Options& options) {
  const std::string name(trim(options.subject, " \t\r\n\"'<>"));
  const Library* library = library_called(name);
  if ((library == nullptr && kind_of_file(name) == nullptr) || is_absolute(name) ||
      has_text(name, "..") || name.find_first_of("*? ") != std::string::npos) {
    throw std::invalid_argument(
        text("'{}' is no file of the toolkit that cuload knows. Name a library such as cudnn, a "
             "header such as cuda.h, a static library such as cudart_static, libdevice, or a "
             "program such as nvcc.",
             name));
  }
  const auto [machine, request] = open_machine(options);
  const Version cuda = options.request.cuda.empty()
                           ? cuda_in_use(machine)
                           : Version{parse_cuda(options.request.cuda).major};
  if (const std::string path = find_toolkit_file(machine, name, cuda); !path.empty()) {
    print(path + "\n");
    return exit_ok;
  }
  const Target target = library != nullptr && !names_for({library}, cuda).empty()
                            ? stated_target({cuda, {{library}}})
                            : Target{};
  const Finding cause =
      target.needs.empty()
          ? finished(machine,
                     missing_toolkit_file({machine, target, {}}, name, cuda, "There is no " + name),
                     request)
          : explain_failed_load(machine, target, *library);
  std::fputs(render_text(cause).c_str(), stderr);
  return exit_failed;
}

}  // namespace cuload::impl
