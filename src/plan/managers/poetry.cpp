// A project of Poetry's. Its environment has a pip, for what Poetry has no command for.
#include "plan/managers/project_file.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"
#include "targets/packages/specifiers.hpp"

namespace cuload::impl {
namespace {

std::string poetry_project(const Managed& managed) {
  const Machine& machine = managed.machine;
  const std::string above = parent_of(managed.prefix);
  if (file_name(managed.prefix) == ".venv") {
    return machine.files.is_file(path_in(above, "poetry.lock")) ? above : "";
  }
  // An environment in Poetry's cache does not say whose it is, and is named after its project.
  const std::string project = project_with(machine, "poetry.lock");
  if (project.empty()) return {};
  const std::string name =
      field(machine.files.contents(path_in(project, "pyproject.toml")), "name", '=');
  const std::string pattern = (name.empty() ? "non-package-mode" : normal_name(name)) + "-*-py3*";
  return fits_pattern(normal_name(file_name(managed.prefix)), pattern) ? project : "";
}

Run poetry_command(const Managed& managed, const Strings& words) {
  Run run{{"poetry", "-C", poetry_project(managed)}};
  append(run.words, words);
  return run;
}

Run poetry_add_command(const Managed& managed, Strings options, const Install& action,
                       const std::vector<PackageSpec>& packages) {
  const Group group = group_of(managed.machine, path_in(poetry_project(managed), "pyproject.toml"),
                               action.packages);
  if (!group.name.empty()) {
    append(options,
           Strings{group.kind == Group::Kind::extra ? "--optional" : "--group", group.name});
  }
  options.insert(options.begin(), "add");
  return poetry_command(managed, with_requirements(options, packages));
}

/// Poetry removes what is no longer required before it installs, so nothing needs repeating.
Commands poetry_add(const Managed& managed, const Install& action) {
  if (action.is_repeat) return {};
  const std::vector<PackageSpec> indexed = from_own_index(action.packages);
  const std::vector<PackageSpec> rest = from_own_index(action.packages, false);
  Commands commands;
  if (!indexed.empty()) {
    const std::string name = index_name(indexed.front());
    commands = {poetry_command(managed, {"source", "add", "--priority", "explicit", name,
                                         index_address(indexed.front())}),
                poetry_add_command(managed, {"--source", name}, action, indexed)};
  }
  if (!rest.empty()) commands.emplace_back(poetry_add_command(managed, {}, action, rest));
  return commands;
}

Commands poetry_remove(const Managed& managed, const Remove& action) {
  if (!action.for_good) return {};
  Strings own =
      named_in(managed.machine, path_in(poetry_project(managed), "pyproject.toml"), action.names);
  if (own.empty()) return pip_manager().remove(managed, action);
  own.insert(own.begin(), "remove");
  return {poetry_command(managed, own)};
}

}  // namespace

Manager poetry_manager() {
  Manager manager = pip_manager();
  manager.name = "Poetry";
  manager.owns = [](const Managed& managed) {
    return managed.is_for_wheels() &&
           (has_text(managed.prefix, "/pypoetry/virtualenvs/") || !poetry_project(managed).empty());
  };
  manager.install = poetry_add;
  manager.remove = poetry_remove;
  manager.files_to_back_up = [](const Managed& managed) {
    const std::string project = poetry_project(managed);
    if (project.empty()) return Strings{};
    return Strings{path_in(project, "pyproject.toml"), path_in(project, "poetry.lock")};
  };
  manager.dry_run = [](const Managed& managed, const Install& action) {
    // It resolves only from the sources that the project has already.
    if (!from_own_index(action.packages).empty()) return Run{};
    return poetry_add_command(managed, {"--dry-run", "--no-ansi"}, action, action.packages);
  };
  // "  - Updating torch (2.8.0 -> 2.7.1)"
  manager.read_dry_run = [](const std::string& output) {
    std::vector<PackageSpec> packages;
    for (const std::string& line : words(output, "\r\n")) {
      const Strings pieces = words(line, " ()");
      if (fits_any(line, "*-?Installing?*(*) *-?Updating?*(*) *-?Downgrading?*(*)")) {
        packages.push_back({pieces.at(2), pieces.back()});
      }
    }
    return packages;
  };
  return manager;
}

}  // namespace cuload::impl
