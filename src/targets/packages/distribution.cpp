#include "targets/packages/distribution.hpp"

#include "machine/python.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"
#include "targets/packages/specifiers.hpp"

namespace cuload::impl {
namespace {

bool is_binary_name(std::string_view name) {
  const size_t suffix = name.find(".so.");
  return name.ends_with(".so") || name.ends_with(".pyd") || name.ends_with(".dll") ||
         (suffix != std::string_view::npos &&
          name.find_first_not_of("0123456789.", suffix + 3) == std::string_view::npos);
}

void add_binaries_under(const Machine& machine, const std::string& folder, int depth,
                        size_t& folders, Strings& binaries) {
  if (++folders > limits::application_folders) {
    refuse_past(text("With {}, the target has", folder), limits::application_folders, "folders");
  }
  for (const std::string& name : machine.files.names_in(folder)) {
    const std::string path = path_in(folder, name);
    if (name.starts_with('.') || name == "stubs" || !machine.files.link_target(path).empty()) {
      continue;
    }
    const Entry& entry = machine.files.entry(path);
    if (entry.kind == EntryKind::folder && depth > 0) {
      add_binaries_under(machine, path, depth - 1, folders, binaries);
    }
    const bool may_be_program =
        machine.is_windows() ? name.ends_with(".exe") : (entry.node.mode & 0111) != 0;
    if (entry.kind == EntryKind::file &&
        (is_binary_name(name) || (may_be_program && machine.binaries().header(path).is_program))) {
      binaries.push_back(path);
    }
  }
}

/// An editable install lists only a .pth file, and keeps its modules in the source tree.
void add_editable(const Machine& machine, const std::string& path_file,
                  Distribution& distribution) {
  const Package& wheel = distribution.wheel;
  Strings modules =
      words(machine.files.contents(path_in(parent_of(wheel.record), "top_level.txt")));
  add_once(modules, replace_all(wheel.name, "-", "_"));
  const std::string root = join(folders_added_by(machine, path_file), "\n");
  if (root.empty() || has_text(root, "\n")) return;
  for (const std::string& name : machine.files.names_in(root)) {
    const std::string module = name.substr(0, name.find('.'));
    if (!contains(modules, module)) continue;
    size_t folders = 0;
    if (is_binary_name(name)) distribution.binaries.push_back(path_in(root, name));
    add_binaries_under(machine, path_in(root, name), limits::application_depth, folders,
                       distribution.binaries);
    add_once(distribution.modules, module);
    distribution.wheel.home = root;
  }
}

/// For "from . import _C" in the module m, returns m and m._C.
Strings names_imported_by(const std::string& line, const std::string& module) {
  Strings pieces = words(line.substr(0, line.find('#')), " \t,()");
  if (pieces.size() < 2 || (pieces[0] != "import" &&
                            (pieces[0] != "from" || pieces.size() < 3 || pieces[2] != "import"))) {
    return {};
  }
  const bool has_source = pieces[0] == "from";
  const std::string source = !has_source ? ""
                             : pieces[1].starts_with('.')
                                 ? std::string(trim(module + pieces[1], "."))
                                 : pieces[1];
  Strings names = has_source ? Strings{source} : Strings{};
  for (size_t at = has_source ? 3 : 1; at < pieces.size(); ++at) {
    if (pieces[at] != "as" && pieces[at - 1] != "as") {
      names.push_back(has_source ? source + "." + pieces[at] : pieces[at]);
    }
  }
  return names;
}

}  // namespace

std::vector<Package> installed_wheels(const Machine& machine, std::string_view patterns) {
  std::vector<Package> wheels;
  std::set<std::string> names;
  for (const std::string& site : active_sites(machine)) {
    for (Package& wheel : wheels_in(machine, site, patterns)) {
      if (names.insert(wheel.name).second) wheels.push_back(std::move(wheel));
    }
  }
  return wheels;
}

std::optional<Package> installed_wheel(const Machine& machine, std::string_view name) {
  const std::vector<Package> wheels = installed_wheels(machine, name);
  return !wheels.empty() && wheels.front().name == name ? std::optional(wheels.front())
                                                        : std::nullopt;
}

Distribution read_distribution(const Machine& machine, const Package& wheel) {
  Distribution distribution{wheel};
  for (std::string_view record = machine.files.contents(wheel.record); !record.empty();) {
    const std::string_view line = record.substr(0, record.find('\n'));
    record.remove_prefix(std::min(line.size() + 1, record.size()));
    const std::string_view listed = trim(line.substr(0, line.find(',')), "\"\r");
    const size_t slash = listed.find('/');
    const std::string_view below = slash == std::string_view::npos ? "" : listed.substr(slash + 1);
    if (is_binary_name(listed.substr(listed.rfind('/') + 1)) && !listed.starts_with("..")) {
      const std::string path = path_in(wheel.home, listed);
      (machine.files.exists(path) ? distribution.binaries : distribution.gone).push_back(path);
      if (below.empty()) add_once(distribution.modules, listed.substr(0, listed.find('.')));
    } else if (below == "__init__.py") {
      add_once(distribution.modules, listed.substr(0, slash));
    } else if (below.empty() && listed.ends_with(".pth")) {
      add_editable(machine, path_in(wheel.home, listed), distribution);
    }
  }
  return distribution;
}

Distribution read_application(const Machine& machine, const std::string& folder) {
  Distribution application{{Installer::other, folder, "", folder, ""}};
  size_t folders = 0;
  add_binaries_under(machine, folder, limits::application_depth, folders, application.binaries);
  return application;
}

Imports imports_of(const Machine& machine, const Distribution& distribution) {
  Imports imports;
  for (const std::string& module : distribution.modules) {
    for (const std::string& line :
         words(machine.files.contents(path_in(distribution.wheel.home, module + "/__init__.py")),
               "\r\n")) {
      const Strings names = names_imported_by(line, module);
      append(imports.any, names);
      if (line.starts_with("import ") || line.starts_with("from ")) append(imports.certain, names);
    }
  }
  return imports;
}

std::string module_name(const Distribution& distribution, const std::string& binary) {
  const std::string stem = binary.substr(0, binary.find('.', binary.rfind('/')));
  return is_inside(stem, distribution.wheel.home)
             ? replace_all(stem.substr(distribution.wheel.home.size() + 1), "/", ".")
             : file_name(stem);
}

Version python_in_name(const std::string& binary) {
  const std::string name = file_name(binary);
  for (const std::string_view tag : {".cpython-3", ".cp3"}) {
    if (const size_t at = name.find(tag); at != std::string::npos) {
      return {3, leading_version(name.substr(at + tag.size())).major};
    }
  }
  return {};
}

std::string main_module(const Distribution& distribution) {
  const std::string* best = nullptr;
  const auto rank = [&](const std::string& module) {
    return std::tuple(!distribution.wheel.name.starts_with(normal_name(module)),
                      module.starts_with('_') || fits_any(module, "test* benchmark* example*"),
                      module.size());
  };
  for (const std::string& module : distribution.modules) {
    if (best == nullptr || rank(module) < rank(*best)) best = &module;
  }
  return best != nullptr ? *best : "";
}

}  // namespace cuload::impl
