#include "targets/environment_modules.hpp"

#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

constexpr std::string_view module_names = "*cud* *nccl* *tensorrt* nvidia* nvhpc*";

/// Some sites keep their modules in groups, as lib/cudnn/9.1 is.
constexpr int module_depth = 3;

void add_modules(const Machine& machine, const std::string& root, const std::string& name,
                 int depth, std::vector<EnvironmentModule>& modules) {
  const std::string path = path_in(root, name);
  const bool is_of_cuda = fits_any(lower(name), module_names);
  if (is_of_cuda && machine.files.is_file(path)) {
    modules.push_back({name.ends_with(".lua") ? name.substr(0, name.size() - 4) : name,
                       paths_in_module(machine.files.contents(path))});
  }
  if (depth == module_depth || (depth > 1 && !is_of_cuda)) return;
  // The newest release comes last in a listing, and should be offered first.
  const Strings& names = machine.files.names_in(path);
  for (auto each = names.rbegin(); each != names.rend(); ++each) {
    if (!each->starts_with('.') && modules.size() < limits::wildcard_matches) {
      add_modules(machine, root, depth == 0 ? *each : path_in(name, *each), depth + 1, modules);
    }
  }
}

}  // namespace

std::vector<EnvironmentModule> cuda_modules(const Machine& machine) {
  std::vector<EnvironmentModule> modules;
  for (const std::string& root : words(machine.variables.get("MODULEPATH"), ":")) {
    add_modules(machine, root, "", 0, modules);
  }
  return modules;
}

Strings paths_in_module(const std::string& contents) {
  Strings paths;
  for (const std::string& word : words(contents, " \t\r\n\"'(),:{}[]")) {
    // A lone /lib is what is left of ${root}/lib, so a path needs two names.
    if (fits_pattern(word, "/?*/*") && !word.starts_with("//")) add_once(paths, word);
  }
  return paths;
}

}  // namespace cuload::impl
