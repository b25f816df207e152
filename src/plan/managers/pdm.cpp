// A project of PDM's, whose `pdm sync` brings the environment back to its lock file.
#include "plan/managers/project_file.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

std::string pdm_project(const Managed& managed) {
  const Files& files = managed.machine.files;
  std::string above = parent_of(managed.prefix);
  if (fits_any(file_name(managed.prefix), ".venv venv env") &&
      files.is_file(path_in(above, "pdm.lock"))) {
    return above;
  }
  // An environment elsewhere does not say whose it is, but its project names its Python.
  const std::string project = project_with(managed.machine, "pdm.lock");
  if (project.empty()) return {};
  const Strings chosen = words(files.contents(path_in(project, ".pdm-python")), "\r\n");
  return !chosen.empty() && parent_of(chosen.front()) == parent_of(managed.python) ? project : "";
}

std::string pdm_manifest(const Managed& managed) {
  return path_in(pdm_project(managed), "pyproject.toml");
}

/// Left to itself, PDM would change whichever of the project's environments it used last.
Run pdm_command(const Managed& managed, const char* verb, const Strings& arguments) {
  Run run{.words = {"pdm", verb, "-p", pdm_project(managed)},
          .variables = {{"PDM_PYTHON", managed.python}}};
  append(run.words, arguments);
  return run;
}

Strings pdm_group(const Managed& managed, const std::vector<PackageSpec>& packages) {
  const Group group = group_of(managed.machine, pdm_manifest(managed), packages);
  if (group.name.empty()) return {};
  return {group.kind == Group::Kind::extra ? "-G" : "-dG", group.name};
}

Run pdm_add(const Managed& managed, const Install& action) {
  Strings options = pdm_group(managed, action.packages);
  options.emplace_back("--no-self");
  return pdm_command(managed, "add", with_requirements(options, action.packages));
}

std::string toml_list(const Strings& values) {
  Strings quoted;
  for (const std::string& each : values) quoted.push_back(toml_string(each));
  return text("[{}]", join(quoted, ", "));
}

Commands pdm_install(const Managed& managed, const Install& action) {
  const std::vector<PackageSpec> indexed = from_own_index(action.packages);
  if (indexed.empty() || action.is_repeat) return {pdm_add(managed, action)};

  // No command of PDM's adds a source to a project. Without exclude_packages, it would serve every
  // package.
  Strings names;
  for (const PackageSpec& each : indexed) names.push_back(each.name);
  Strings lines{"url = " + toml_string(index_address(indexed.front())),
                "include_packages = " + toml_list(names), "exclude_packages = [\"*\"]"};
  if (indexed.front().is_link_page) lines.emplace_back("type = \"find_links\"");
  const std::string manifest = managed.machine.files.contents(pdm_manifest(managed));
  if (has_text(manifest, join(lines, "\n"))) return {pdm_add(managed, action)};

  // A source would replace an earlier one of its name.
  std::string name = index_name(indexed.front());
  for (int count = 2; has_text(manifest, toml_string(name)); ++count) {
    name = text("{}-{}", index_name(indexed.front()), count);
  }
  lines.insert(lines.begin(), {"", "[[tool.pdm.source]]", "name = " + toml_string(name)});
  return {WriteLines{pdm_manifest(managed), lines}, pdm_add(managed, action)};
}

/// PDM can reinstall only all packages, and uninstall only all that are not locked. So pip does
/// both, and PDM's environments start without one.
Commands with_pip(const Managed& managed, Commands commands) {
  if (!managed.machine.files.is_file(path_in(managed.destination.home, "pip/__main__.py"))) {
    commands.insert(commands.begin(), Run{{managed.python, "-m", "ensurepip"}});
  }
  return commands;
}

Commands pdm_remove(const Managed& managed, const Remove& action) {
  Commands commands = pip_manager().remove(managed, action);
  if (action.for_good) {
    for (const std::string& name : named_in(managed.machine, pdm_manifest(managed), action.names)) {
      Strings arguments = pdm_group(managed, {{name}});
      append(arguments, Strings{"--no-sync", name});
      commands.insert(commands.begin(), pdm_command(managed, "remove", arguments));
    }
  }
  return with_pip(managed, commands);
}

}  // namespace

Manager pdm_manager() {
  return {
      .name = "PDM",
      .owns =
          [](const Managed& managed) {
            return managed.is_for_wheels() && !pdm_project(managed).empty();
          },
      .install = pdm_install,
      .reinstall =
          [](const Managed& managed, const Reinstall& action) {
            return with_pip(managed, pip_manager().reinstall(managed, action));
          },
      .remove = pdm_remove,
      .files_to_back_up =
          [](const Managed& managed) {
            return Strings{pdm_manifest(managed), path_in(pdm_project(managed), "pdm.lock")};
          },
      .dry_run =
          [](const Managed& managed, const Install& action) {
            // It resolves only from the sources that the project has already.
            if (!from_own_index(action.packages).empty()) return Run{};
            Run run = pdm_add(managed, action);
            run.words.emplace_back("--dry-run");
            return run;
          },
      // "  - triton 3.3.1" and "  - torch 2.8.0 -> 2.7.1"
      .read_dry_run =
          [](const std::string& output) {
            std::vector<PackageSpec> packages;
            for (const std::string& line : words(output, "\r\n")) {
              const Strings pieces = words(line);
              if (line.starts_with("  - ") && pieces.size() >= 3) {
                packages.push_back({pieces.at(1), pieces.back()});
              }
            }
            return packages;
          },
  };
}

}  // namespace cuload::impl
