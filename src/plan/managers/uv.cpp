// `uv pip`, for an environment that uv made, which has no pip.
#include "plan/managers/manager.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

Strings uv_pip(const Managed& managed, const char* verb) {
  return {"uv", "pip", verb, "--python", managed.python};
}

}  // namespace

Manager uv_manager() {
  return {
      .name = "uv",
      .owns =
          [](const Managed& managed) {
            const std::string settings = path_in(managed.prefix, "pyvenv.cfg");
            return !field(managed.machine.files.contents(settings), "uv", '=').empty();
          },
      .install = [](const Managed& managed, const Install& action) -> Commands {
        return {pip_install(uv_pip(managed, "install"), managed, action)};
      },
      .reinstall = [](const Managed& managed, const Reinstall& action) -> Commands {
        return {pip_reinstall(uv_pip(managed, "install"), action)};
      },
      .remove = [](const Managed& managed, const Remove& action) -> Commands {
        Run uninstall{uv_pip(managed, "uninstall")};
        append(uninstall.words, action.names);
        return {uninstall};
      },
      .dry_run =
          [](const Managed& managed, const Install& action) {
            Run install = pip_install(uv_pip(managed, "install"), managed, action);
            append(install.words, words("--dry-run --color never"));
            return install;
          },
      // " + torch==2.8.0+cu126"
      .read_dry_run =
          [](const std::string& output) {
            std::vector<PackageSpec> packages;
            for (const std::string& line : words(output, "\r\n")) {
              const Strings pieces = words(line, " =");
              if (fits_pattern(line, " + *==?*")) packages.push_back({pieces[1], pieces.back()});
            }
            return packages;
          },
  };
}

}  // namespace cuload::impl
