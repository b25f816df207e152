#include "dynload/settings.hpp"

#include <atomic>
#include <cuload/detail/binding.hpp>

#include "dynload/user_library.hpp"
#include "support/lists.hpp"
#include "system/locks.hpp"

namespace cuload {
namespace {

constinit std::atomic<const detail::Registration*> last_registration{nullptr};

}  // namespace

detail::Registration::Registration(const Binding& registered) noexcept
    : binding(&registered), next(last_registration.load()) {
  while (!last_registration.compare_exchange_weak(next, this)) {
  }
}

namespace impl {
namespace {

using Directories = decltype(ProcessFacts::directories);

struct Overrides {
  Directories directories;
  Directories file_names;
  decltype(ProcessFacts::added_directories) added_directories;
  int additions = 0;
};

Directories current_directories() { return Locked<Overrides>()->directories; }

std::vector<NeedSet> linked_needs() {
  std::vector<NeedSet> targets;
  for (const auto* each = last_registration.load(); each != nullptr; each = each->next) {
    if (each->binding->own == nullptr) targets.push_back(needs_of(*each->binding));
  }
  return targets;
}

}  // namespace

void set_override(const Library& library, std::string_view path) {
  const Locked<Overrides> overrides;
  overrides->directories.erase(std::string(library.name));
  if (!path.empty()) overrides->directories.emplace(library.name, path);
}

void add_further_name(const Library& library, std::string_view name) {
  const Locked<Overrides> overrides;
  overrides->file_names[std::string(library.name)].append(name).append(" ");
  ++overrides->additions;
}

void add_further_directory(const Library* library, std::string_view path) {
  const Locked<Overrides> overrides;
  const std::pair<std::string, std::string> added(library != nullptr ? library->name : "", path);
  if (contains(overrides->added_directories, added)) return;
  overrides->added_directories.push_back(added);
  ++overrides->additions;
}

std::string search_settings(const Library& library) {
  const int additions = Locked<Overrides>()->additions;
  return text("{} {}", additions, override_of(library));
}

std::string override_of(const Library& library) {
  Directories directories = current_directories();
  for (const Library* each : {&library, &family_of(library)}) {
    for (std::string value : {directories[std::string(each->name)],
                              current_variable(override_variable(*each).c_str())}) {
      if (!value.empty()) return value;
    }
  }
  return {};
}

Machine process_machine() {
  Machine machine = Machine::live();
  machine.process = ProcessFacts{program_path(), own_module_path(), mapped_modules(),
                                 current_directories(), is_privileged()};
  machine.process->file_names = Locked<Overrides>()->file_names;
  machine.process->added_directories = Locked<Overrides>()->added_directories;
  machine.process->preloads = machine.variables.get(preload_variable);
  if (auto at_start = startup_environment()) {
    machine.variables.path_at_start = (*at_start)["LD_LIBRARY_PATH"];
    machine.process->preloads = (*at_start)[std::string(preload_variable)];
  }
  return machine;
}

NeedSet needs_of(const detail::Binding& binding) {
  if (binding.own != nullptr) {
    return {.needs = {{&user_library(binding),
                       Version::parse(binding.own->least_version).value_or(Version{})}}};
  }
  Need need{find_library(binding.library)};
  if (need.library->role == Role::addon) {
    need.version = {binding.version.major};
    need.built_against = binding.version;
  }
  return {.cuda = binding.cuda, .needs = {need}};
}

const detail::Binding* find_user_binding(std::string_view name) {
  for (const auto* each = last_registration.load(); each != nullptr; each = each->next) {
    if (each->binding->own != nullptr && lower(each->binding->library) == lower(name)) {
      return each->binding;
    }
  }
  return nullptr;
}

bool is_linked_as_optional(const Library& library) {
  bool is_optional = false;
  for (const auto* each = last_registration.load(); each != nullptr; each = each->next) {
    if (each->binding->library != library.name) continue;
    if (!each->binding->is_optional) return false;
    is_optional = true;
  }
  return is_optional;
}

Strings linked_libraries() {
  Strings names;
  for (const NeedSet& linked : linked_needs()) add_once(names, linked.needs.front().library->name);
  return names;
}

NeedSet with_linked_versions(NeedSet wanted) {
  const bool only_driver =
      !any_where(wanted.needs, [](const Need& need) { return need.library->role != Role::driver; });
  for (const NeedSet& linked : linked_needs()) {
    const Need& bound = linked.needs.front();
    // A program built with a newer header of the driver runs on an older driver.
    if (only_driver && bound.library->role == Role::driver) continue;
    const bool fits = !any_where(
        wanted.needs, [&](const Need& need) { return names_for(need, linked.cuda).empty(); });
    if (!wanted.cuda.known() && fits) wanted.cuda = linked.cuda;
    for (Need& need : wanted.needs) {
      if (need.library == bound.library && !need.version.known() &&
          wanted.cuda.major == linked.cuda.major) {
        need = bound;
      }
    }
  }
  return wanted;
}

}  // namespace impl
}  // namespace cuload
