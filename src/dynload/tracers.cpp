#include "dynload/tracers.hpp"

#include "catalog/libraries.hpp"
#include "support/limits.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {

Strings preloaded_files(const Machine& machine) {
  Strings files;
  const std::string list =
      machine.files.contents("/etc/ld.so.preload") + " " + machine.process->preloads;
  for (const std::string& entry : words(list, ": \t\n")) {
    for (const MappedModule& module : machine.process->mapped) {
      if (file_name(module.path) == file_name(entry) && !identify(file_name(entry))) {
        files.push_back(module.path);
      }
    }
  }
  return files;
}

bool is_traced(const Machine& machine, const Strings& preloaded, const std::string& file) {
  const auto is_the_files = [&](std::string_view name) {
    // Any library may define _init, _end and the C++ runtime's names.
    return (!name.starts_with('_') || fits_any(name, "__cuda* __nv*")) &&
           machine.binaries().symbols(file).defines(name);
  };
  return any_where(preloaded, [&](const std::string& tracer) {
    const SymbolTable& table = machine.binaries().symbols(tracer);
    Strings names = table.defined_with_prefix("");
    // A long list is cut short, so the file's own names are tried too.
    if (names.size() == limits::elf_table_entries) {
      append(names, machine.binaries().symbols(file).defined_with_prefix(""));
      std::erase_if(names, [&](const std::string& name) { return !table.defines(name); });
    }
    // One whose file has gone would crash if it did need the library.
    return !table.readable() || any_where(names, is_the_files) ||
           any_where(table.imports(), [&](const Import& each) { return is_the_files(each.name); });
  });
}

}  // namespace cuload::impl
