#include "search/glibc.hpp"

#include "machine/hardware.hpp"
#include "search/inspect.hpp"
#include "support/limits.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

enum class Reaction { takes, skips, leaves_list, stops };

Reaction reaction_to(const Machine& machine, const std::string& path,
                     const std::optional<Fault>& fault) {
  if (!fault) return Reaction::takes;
  switch (machine.entry(path).kind) {
    case EntryKind::link_loop: return Reaction::leaves_list;
    case EntryKind::broken_link: return Reaction::skips;
    default: return fault->kind == FaultKind::corrupt ? Reaction::stops : Reaction::skips;
  }
}

/// The folder's builds for this CPU's x86-64 levels, the highest first, then the folder itself.
Strings with_hwcaps(const Machine& machine, const std::string& folder) {
  Strings folders;
  if (machine.is_folder(path_in(folder, "glibc-hwcaps"))) {
    for (const int level : {4, 3, 2}) {
      if (missing_for_x86_level(machine, level).empty()) {
        folders.push_back(path_in(folder, text("glibc-hwcaps/x86-64-v{}", level)));
      }
    }
  }
  folders.push_back(folder);
  return folders;
}

/// A 32-bit build in its own folder is no attempt at supplying the library.
bool is_bystander(const Machine& machine, const Attempt& attempt) {
  const std::string folder = file_name(attempt.place.folder);
  return machine.elf(attempt.path).bits == 32 &&
         (has_text(folder, "32") || has_text(folder, "i386"));
}

}  // namespace

GlibcProcess::GlibcProcess(const Machine& machine) : machine_(&machine) {
  const auto add_resident = [&](const std::string& path, const std::string& name) {
    objects.push_back({.path = path,
                       .names = {name},
                       .place = {parent_of(path), std::string(origin::loaded), true},
                       .opened_late = true,
                       .is_resident = true});
  };
  if (machine.process) {
    program_ = 0;
    add_resident(machine.process->program, "");
    for (const MappedModule& module : machine.process->mapped) {
      add_resident(module.path, module.soname);
    }
  }
  add_resident(std::string(machine.cpu->interpreter), file_name(machine.cpu->interpreter));
}

std::optional<ObjectId> GlibcProcess::start(const std::string& program) {
  const ObjectId first = objects.size();
  if (!program.empty()) {
    program_ = first;
    const Node& node = machine_->entry(program).node;
    ignores_environment_ = node.changes_identity() && node.owner != machine_->identity.user;
    objects.push_back({.path = machine_->real_path(program)});
  }
  const std::pair<std::string, std::string_view> preloads[] = {
      {ignores_environment_ ? "" : machine_->variable(origin::preload), origin::preload},
      {machine_->contents("/etc/ld.so.preload"), "ld.so.preload"}};
  for (const auto& [list, label] : preloads) {
    for (const std::string& name : words(list, ": \t\n")) {
      // One that cannot be loaded is skipped.
      Lookup lookup = find(name, program_);
      if (!lookup.found()) continue;
      lookup.attempts.back().place.origin = label;
      admit(std::move(lookup), false);
    }
  }
  load_dependencies(first);
  return program_;
}

std::optional<ObjectId> GlibcProcess::loaded_as(const std::string& name) const {
  const auto* object =
      first_where(objects, [&](const LoadedObject& each) { return contains(each.names, name); });
  if (object == nullptr || name.empty()) return std::nullopt;
  return static_cast<ObjectId>(object - objects.data());
}

bool GlibcProcess::is_late(ObjectId id) const {
  const LoadedObject& object = objects[id];
  return object.opened_late || (object.requester && is_late(*object.requester));
}

Places GlibcProcess::rpath_places(std::optional<ObjectId> requester) const {
  Places places;
  const auto add = [&](ObjectId id) {
    const std::string& owner = objects[id].path;
    append(places,
           search_path_places(*machine_, machine_->elf(owner).rpath.value_or(""), "RPATH", owner));
  };
  for (auto id = requester; id && id != program_;
       id = objects[*id].opened_late ? std::nullopt : objects[*id].requester) {
    add(*id);
  }
  if (program_) add(*program_);
  return places;
}

/// True where the search is over, for better or worse.
bool GlibcProcess::search(const Places& places, Lookup& lookup) const {
  for (const Place& place : places) {
    Attempt attempt{place};
    for (const std::string& folder : with_hwcaps(*machine_, place.folder)) {
      const std::string path = path_in(folder, file_name(lookup.name));
      if (attempt.path.empty() && is_present(*machine_, path)) {
        attempt = {place, path, library_fault(*machine_, path)};
      }
    }
    lookup.attempts.push_back(attempt);
    if (attempt.path.empty()) continue;
    const Reaction reaction = reaction_to(*machine_, attempt.path, attempt.fault);
    lookup.stopped = reaction == Reaction::stops;
    if (reaction != Reaction::skips) return reaction != Reaction::leaves_list;
  }
  return false;
}

Lookup GlibcProcess::find(const std::string& name, std::optional<ObjectId> requester) const {
  Lookup lookup{name, requester};
  const std::string owner = requester ? objects[*requester].path : "";
  if (has_text(name, "/")) {
    lookup.name = machine_->absolute(expand_tokens(*machine_, name, owner));
    Attempt attempt{{parent_of(lookup.name), std::string(origin::full_path), true}};
    if (is_present(*machine_, lookup.name)) {
      attempt = {attempt.place, lookup.name, library_fault(*machine_, lookup.name)};
    }
    lookup.stopped = attempt.fault.has_value();
    lookup.attempts = {attempt};
    return lookup;
  }
  if (const auto id = loaded_as(name)) {
    lookup.attempts = {{objects[*id].place, objects[*id].path}};
    lookup.object = id;
    return lookup;
  }

  const Elf& asking = machine_->elf(owner);
  const std::string library_path = ignores_environment_ ? "" : machine_->loader_path();
  if ((!asking.runpath && search(rpath_places(requester), lookup)) ||
      search(search_path_places(*machine_, library_path, origin::library_path,
                                program_ ? objects[*program_].path : ""),
             lookup) ||
      search(search_path_places(*machine_, asking.runpath.value_or(""), "RUNPATH", owner),
             lookup)) {
    return lookup;
  }
  const Places defaults = default_places(*machine_);
  // Only the cache's first answer is tried.
  const Place cached = cache_places(*machine_, name).front();
  const bool cached_in_default =
      any_where(defaults, [&](const Place& each) { return is_inside(cached.folder, each.folder); });
  if (asking.skips_default_folders && cached_in_default) return lookup;
  if (!search({cached}, lookup) && !asking.skips_default_folders) {
    std::ignore = search(defaults, lookup);
  }
  return lookup;
}

Lookup GlibcProcess::find_any(const Strings& names, std::optional<ObjectId> requester) const {
  std::vector<Attempt> attempts;
  Lookup best;
  for (const std::string& name : names) {
    Lookup lookup = find(name, requester);
    append(attempts, lookup.attempts);
    if (best.name.empty() || lookup.found() || (lookup.stopped && !best.stopped)) {
      best = std::move(lookup);
    }
    // A name that fails is followed by the next, unless it takes the process down.
    if (best.found() || (best.stopped && best.attempts.back().fault.value_or(Fault{}).hazardous)) {
      break;
    }
  }
  if (best.stopped) attempts.push_back(best.attempts.back());
  best.attempts = std::move(attempts);
  return best;
}

std::optional<ObjectId> GlibcProcess::admit(Lookup lookup, bool late) {
  if (lookup.found() && !lookup.object && objects.size() < limits::loaded_objects) {
    const Attempt& taken = lookup.attempts.back();
    const std::string real = machine_->real_path(taken.path);
    const std::string& soname = machine_->elf(real).soname;
    // One file is mapped once, whatever name it is asked for by.
    LoadedObject* object = first_where(objects, [&](const LoadedObject& each) {
      return (!each.is_resident || contains(each.names, soname)) &&
             machine_->real_path(each.path) == real;
    });
    if (object == nullptr) {
      object = &objects.emplace_back(
          LoadedObject{taken.path, {soname}, taken.place, lookup.requester, late});
    }
    add_once(object->names, lookup.name);
    lookup.object = static_cast<ObjectId>(object - objects.data());
  }
  return lookups.emplace_back(std::move(lookup)).object;
}

void GlibcProcess::load_dependencies(ObjectId first) {
  for (ObjectId id = first; id < objects.size(); ++id) {
    for (const std::string& name : machine_->elf(objects[id].path).needed) {
      if (const auto dependency = admit(find(name, id), false)) {
        objects[id].dependencies.push_back(*dependency);
      } else {
        objects[id].lacks_dependency = true;
      }
    }
  }
}

std::optional<ObjectId> GlibcProcess::open(Lookup lookup) {
  const ObjectId first = objects.size();
  const auto id = admit(std::move(lookup), true);
  load_dependencies(first);
  return id;
}

Fault GlibcProcess::fault_of(const Lookup& lookup) const {
  const Attempt* met = lookup.stopped ? &lookup.attempts.back()
                                      : first_where(lookup.attempts, [&](const Attempt& each) {
                                          return each.fault && !is_bystander(*machine_, each);
                                        });
  Fault fault{.reason = "was not found"};
  if (met != nullptr && met->fault) {
    fault = *met->fault;
    fault.place = met->place;
  }
  fault.name = file_name(lookup.name);
  fault.asked_by = lookup.requester ? objects[*lookup.requester].path : "";
  return fault;
}

}  // namespace cuload::impl
