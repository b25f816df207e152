// A workspace of pixi's, with conda's packages and PyPI's. It has no pip.
#include "plan/managers/project_file.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

std::string pixi_workspace(const Managed& managed) {
  return managed.prefix.substr(0, managed.prefix.rfind("/.pixi/envs/"));
}

std::string pixi_manifest(const Managed& managed) {
  const std::string own = path_in(pixi_workspace(managed), "pixi.toml");
  return managed.machine.files.is_file(own) ? own : path_in(parent_of(own), "pyproject.toml");
}

Run pixi_command(const Managed& managed, std::string_view verb, const Strings& arguments = {}) {
  Run run{words(text("pixi {} --manifest-path", verb))};
  run.words.push_back(pixi_workspace(managed));
  if (fits_any(verb, "install reinstall") && file_name(managed.prefix) != "default") {
    append(run.words, Strings{"-e", file_name(managed.prefix)});
  }
  append(run.words, arguments);
  return run;
}

/// `pixi add` and `pixi remove`, in the feature that names the packages.
Run pixi_edit(const Managed& managed, std::string_view verb, const std::vector<PackageSpec>& about,
              Strings arguments) {
  const Group group = group_of(managed.machine, pixi_manifest(managed), about);
  if (!group.name.empty()) arguments.insert(arguments.begin(), {"--feature", group.name});
  return pixi_command(managed, verb, arguments);
}

Strings names_of_all(const std::vector<PackageSpec>& packages) {
  Strings names;
  for (const PackageSpec& each : packages) names.push_back(each.name);
  return names;
}

Commands pixi_add_conda(const Managed& managed, const Install& action) {
  Commands commands;
  // pixi takes no build for CUDA until the workspace says that its machines have a driver.
  const PackageSpec* build =
      first_where(action.packages, [](const PackageSpec& each) { return each.cuda.known(); });
  if (build != nullptr &&
      field(managed.machine.files.contents(pixi_manifest(managed)), "cuda", '=').empty()) {
    commands.emplace_back(pixi_command(managed, "workspace",
                                       {"system-requirements", "add", "cuda", build->cuda.str()}));
  }
  commands.emplace_back(pixi_edit(managed, "add", action.packages, conda_specs(managed, action)));
  return commands;
}

/// pixi removes what is no longer required before it installs, so nothing needs repeating.
Commands pixi_add(const Managed& managed, const Install& action) {
  if (action.is_repeat) return {};
  if (!managed.is_for_wheels()) return pixi_add_conda(managed, action);

  // No option of pixi add gives a package an index, so its entry is written anew.
  const std::vector<PackageSpec> indexed = from_own_index(action.packages);
  const std::string manifest = pixi_manifest(managed);
  Commands commands;
  if (Strings own = named_in(managed.machine, manifest, names_of_all(indexed)); !own.empty()) {
    own.insert(own.begin(), {"--pypi", "--frozen"});
    commands.emplace_back(pixi_edit(managed, "remove", action.packages, own));
  }
  const std::string feature = group_of(managed.machine, manifest, action.packages).name;
  WriteLines entries{manifest, {}};
  for (const PackageSpec& each : indexed) {
    append(entries.lines,
           Strings{"",
                   text("[{}{}pypi-dependencies.{}]",
                        file_name(manifest) == "pixi.toml" ? "" : "tool.pixi.",
                        feature.empty() ? "" : text("feature.{}.", feature), each.name),
                   "version = " + toml_string("==" + each.version),
                   "index = " + toml_string(index_address(each))});
  }
  if (!indexed.empty()) commands.emplace_back(entries);
  const std::vector<PackageSpec> rest = from_own_index(action.packages, false);
  commands.emplace_back(rest.empty() ? pixi_command(managed, "install")
                                     : pixi_edit(managed, "add", action.packages,
                                                 with_requirements({"--pypi"}, rest)));
  return commands;
}

}  // namespace

Manager pixi_manager() {
  return {
      .name = "pixi",
      .owns =
          [](const Managed& managed) {
            return has_text(managed.prefix, "/.pixi/envs/") && managed.destination.folder.empty();
          },
      .install = pixi_add,
      .reinstall = [](const Managed& managed, const Reinstall& action) -> Commands {
        Run again = pixi_command(managed, "reinstall", names_of_all(action.packages));
        again.variables = action.variables;
        return {again};
      },
      .remove = [](const Managed& managed, const Remove& action) -> Commands {
        Strings own = named_in(managed.machine, pixi_manifest(managed), action.names);
        if (own.empty() || !action.for_good) return {};
        const PackageSpec first{own.front()};
        if (managed.is_for_wheels()) own.insert(own.begin(), "--pypi");
        return {pixi_edit(managed, "remove", {first}, own)};
      },
      .files_to_back_up =
          [](const Managed& managed) {
            return Strings{pixi_manifest(managed), path_in(pixi_workspace(managed), "pixi.lock")};
          },
  };
}

}  // namespace cuload::impl
