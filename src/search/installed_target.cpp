#include "search/installed_target.hpp"

#include <stdexcept>

#include "machine/packages.hpp"
#include "machine/python.hpp"
#include "search/places.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

Target file_target(const Machine& machine, const std::string& typed) {
  const std::string path = machine.absolute(typed);
  if (!machine.is_file(path)) {
    throw std::invalid_argument(text("{} {}.", printable(typed),
                                     machine.exists(path) ? "is not a file" : "does not exist"));
  }
  if (machine.elf(path).state == ElfState::not_elf) {
    throw std::invalid_argument(
        text("{} is not a program or a library. For a script, name the framework that it imports, "
             "as in --for paddle.",
             printable(typed)));
  }
  return {.loader = Loader::system, .file = path};
}

std::string first_file(const Machine& machine, const std::string& site,
                       std::span<const std::string_view> names) {
  const auto* name = first_where(
      names, [&](std::string_view each) { return machine.is_file(path_in(site, each)); });
  return name != nullptr ? path_in(site, *name) : "";
}

Version version_field(const std::string& settings, std::string_view key) {
  return leading_version(field(settings, key, '='));
}

Target framework_target(const Machine& machine, const Framework& framework,
                        const std::string& chosen_python) {
  if (!chosen_python.empty() && !machine.is_file(chosen_python)) {
    throw std::invalid_argument(text("{} is not a Python interpreter.", printable(chosen_python)));
  }
  const Strings sites =
      chosen_python.empty() ? active_sites(machine) : sites_of(machine, chosen_python);
  const std::string* site = first_where(sites, [&](const std::string& each) {
    return !first_file(machine, each, framework.version_files).empty();
  });
  if (site == nullptr) {
    throw std::invalid_argument(
        text("{} is not installed in {}. Activate its environment, or name it with --python.",
             framework.title,
             sites.empty() ? "the active Python environment" : printable(prose_list(sites, "or"))));
  }
  const std::string version_file = first_file(machine, *site, framework.version_files);
  const std::string& settings = machine.contents(version_file);
  Target target{.loader = Loader::framework,
                .cuda = version_field(settings, framework.cuda_key),
                .file = first_file(machine, *site, framework.cores)};
  target.install = {
      &framework, version_field(settings, framework.version_key), *site,
      chosen_python.empty() ? active_python(machine) : machine.absolute(chosen_python),
      target.cuda.known()};
  if (target.install.version >= framework.before) {
    throw std::invalid_argument(
        text("cuload knows how {0} loads its libraries only before release {1}, and this is {0} "
             "{2}. State its needs with --cuda and --need.",
             framework.title, framework.before.str(), target.install.version.str()));
  }
  if (field(settings, framework.cuda_key, '=').empty()) {
    throw std::invalid_argument(text("{} has no {}. State the needs with --cuda and --need.",
                                     printable(version_file), framework.cuda_key));
  }
  if (!target.install.has_cuda) return target;

  const Version cudnn = version_field(settings, framework.cudnn_key);
  for (const FrameworkNeed& row : framework.needs) {
    Need need{.library = find_library(row.library), .optional = row.optional};
    if (row.library == "cudnn") need = {need.library, {cudnn.major}, cudnn};
    target.needs.push_back(need);
  }
  return target;
}

}  // namespace

Target installed_target(const Machine& machine, const std::string& what,
                        const std::string& python) {
  if (has_text(what, "/")) {
    return file_target(
        machine, what.starts_with("~/") ? path_in(machine.variable("HOME"), what.substr(2)) : what);
  }
  if (const Framework* framework = find_framework(what)) {
    return framework_target(machine, *framework, python);
  }
  Strings names;
  for (const Framework& framework : all_frameworks()) add_once(names, framework.name);
  throw std::invalid_argument(
      text("'{0}' is not a framework that cuload knows ({1}). A path needs a slash, as in ./{0}.",
           printable(what), prose_list(names)));
}

}  // namespace cuload::impl
