#include "search/own_loader.hpp"

#include "machine/patterns.hpp"
#include "machine/python.hpp"
#include "search/inspect.hpp"
#include "search/linking.hpp"
#include "search/release.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

/// The folder of the file that asks, and the other wheels of its environment.
SearchFolders places_beside(const Machine& machine, const std::string& file, bool is_named,
                            const Library& library) {
  if (file.empty() || library.role == Role::driver) return {};
  const std::string real = machine.files.real_path(file);
  SearchFolders places{{parent_of(real), OriginKind::same_install}};
  append(places, trusted_run_path(machine,
                                  machine.binaries().header(file).runpath.value_or(
                                      machine.binaries().header(file).rpath.value_or("")),
                                  OriginKind::same_install, real));
  if (const std::string site = site_holding(real); !site.empty()) {
    append(places, wheel_places(machine, library, {site}));
  }
  for (SearchFolder& place : places) place.named_by_user = is_named;
  return places;
}

/// For what the system's loader brings in with `file`. Every program trusts the system's folders.
std::optional<Fault> dependency_trust_fault(const Machine& machine, const LoadedObject& object,
                                            const std::string& file) {
  if (object.place.origin.is(OriginKind::cache) || object.place.origin.is(OriginKind::system) ||
      parent_of(machine.files.real_path(object.path)) == parent_of(file)) {
    return std::nullopt;
  }
  return trust_fault(machine, object.place, object.path);
}

/// `name` may be a pattern.
std::optional<ObjectId> loaded_like(const PredictedProcess& process, const std::string& name) {
  if (!has_text(name, "*")) return process.loaded_as(name);
  for (ObjectId id = 0; id < process.objects.size(); ++id) {
    if (fits_pattern(file_name(process.objects[id].path), name)) return id;
  }
  return std::nullopt;
}

/// Keeps the first fault that is not tolerable, else the first.
void note_fault(LoadSet& load_set, std::optional<Fault> fault) {
  if (fault && load_set.loads() && (!load_set.fault || !fault->tolerable)) {
    load_set.fault = std::move(fault);
  }
}

}  // namespace

OwnLoader::OwnLoader(const Machine& machine, Version cuda) : machine_(&machine), process_(machine) {
  resolution_.cuda = cuda;
  if (!machine.process) process_.start("");
  process_.lookups.clear();  // What is preloaded is not this loader's to judge.
}

LoadSet OwnLoader::assess(const Machine& machine, Version cuda, const Need& need,
                          const std::string& path) {
  OwnLoader loader(machine, cuda);
  loader.for_other_loader_ = true;
  PredictedProcess empty(machine);
  empty.objects.resize(machine.is_windows() ? 0 : 1);
  return loader.assemble(empty, {need, {}}, {{parent_of(path), {}, true}, path});
}

void OwnLoader::add(const Need& need) {
  Query query{need, names_for(need, resolution_.cuda, machine_->platform())};
  if (machine_->process) {
    const auto& further = machine_->process->file_names;
    if (const auto names = further.find(need.library->name); names != further.end()) {
      append(query.names, words(names->second));
    }
  }
  const bool is_spare = need.optional && need.library->role != Role::driver;
  const Selection selection = take(query, is_spare ? Severity::note : Severity::error);
  Resolved resolved{need, query.names, selection.attempts};
  if (selection.chosen) {
    resolved.path = selection.chosen->path;
    resolved.place = selection.chosen->place;
    resolved.files = selection.load_set.files;
    add_companions(resolved);
  }
  resolution_.libraries.push_back(std::move(resolved));
}

OwnLoader::Selection OwnLoader::take(const Query& query, Severity severity) {
  Selection selection = select(process_, query);
  const std::optional<Fault>& fault = selection.load_set.fault;
  if (!fault) return selection;
  if (fault->tolerable && fault->kind != FaultKind::kernel_mismatch) {
    severity = std::max(severity, Severity::warning);
  }
  resolution_.add(
      {*fault, query.need, severity, prose_list(query.names, "or"), selection.attempts});
  return selection;
}

void OwnLoader::add_companions(Resolved& resolved) {
  const auto known = identify_file(*machine_, resolved.path);
  const Version cuda = resolution_.cuda.known() ? resolution_.cuda
                                                : Version{cuda_major_of(*machine_, resolved.path)};
  if (!known || !cuda.known()) return;
  for (const auto& companion : resolved.need.library->companions) {
    if (companion.major != known->suffix.major) continue;
    const Need need{find_library(companion.library)};
    const Query query{need, names_for(need, cuda, machine_->platform()), resolved.path,
                      resolved.place.named_by_user};
    const Selection selection =
        take(query, companion.aborts_without ? Severity::warning : Severity::note);
    if (!selection.chosen) continue;
    resolved.files.insert(resolved.files.begin(), selection.load_set.files.begin(),
                          selection.load_set.files.end());
  }
}

OwnLoader::Selection OwnLoader::select(PredictedProcess& process, const Query& query) const {
  for (const std::string& name : query.names) {
    if (const auto id = loaded_like(process, name)) return select_loaded(process, query, *id);
  }
  const Library& library = *query.need.library;
  Selection selection;
  const SearchFolders binding =
      for_other_loader_ ? SearchFolders{} : override_places(*machine_, library);
  bool done = try_places(
      binding.empty() ? places_beside(*machine_, query.asked_by, query.asker_is_named, library)
                      : binding,
      process, query, selection);
  for (const SearchStep step : own_search_steps()) {
    done = done || !binding.empty() ||
           try_places(step(*machine_, library, query.names), process, query, selection);
  }
  if (selection.process) {
    process = std::move(*selection.process);
    return selection;
  }

  const Attempt* rejected = first_where(selection.attempts, [&](const Attempt& each) {
    return each.fault && machine_->binaries().header(each.path).bits != 32;
  });
  selection.load_set.fault =
      rejected != nullptr ? *rejected->fault
                          : Fault{.name = query.names.empty() ? "" : query.names.front(),
                                  .reason = "was not found",
                                  .asked_by = query.asked_by,
                                  .place = binding.empty() ? SearchFolder{} : binding.front()};
  return selection;
}

OwnLoader::Selection OwnLoader::select_loaded(PredictedProcess& process, const Query& query,
                                              ObjectId id) const {
  const LoadedObject& object = process.objects[id];
  PredictedProcess trial = process;
  Attempt copy{object.place, object.path};
  // An upgrade may have taken away the file of a copy that is loaded and working.
  const bool vanished = object.is_resident && !machine_->binaries().header(object.path).sound();
  LoadSet load_set = vanished ? LoadSet{{object.path}} : assemble(trial, query, copy);

  const SearchFolders binding = override_places(*machine_, *query.need.library);
  const bool is_named = any_where(binding, [&](const SearchFolder& place) {
    return machine_->files.real_path(path_in(place.folder, object.names.front())) ==
           machine_->files.real_path(object.path);
  });
  if (!binding.empty() && !is_named && !vanished) {
    note_fault(load_set, Fault{FaultKind::not_the_override, object.names.front(), object.path,
                               text("is not the copy in {}, which {} names", binding.front().folder,
                                    binding.front().origin.label()),
                               "", object.place});
  }
  copy.fault = load_set.fault;
  const bool loads = load_set.loads();
  if (loads) process = std::move(trial);
  return {{copy}, loads ? std::optional(copy) : std::nullopt, std::move(load_set)};
}

/// Returns true once a flawless copy is chosen. A tolerable one is held while the search goes on.
bool OwnLoader::try_places(const SearchFolders& places, const PredictedProcess& process,
                           const Query& query, Selection& selection) const {
  for (const SearchFolder& place : places) {
    process.count_steps(1);
    const std::string real = machine_->files.real_path(place.folder);
    if (!selection.folders.insert(real).second) continue;
    const size_t attempts_before = selection.attempts.size();
    for (const std::string& name : query.names) {
      // CUPTI's DLL has a date in its name, and a library that a wheel bundles has a hash.
      const bool is_pattern = has_text(name, "*");
      Attempt copy{place, is_pattern ? first_file_matching(*machine_, name, place.folder)
                                     : path_in(place.folder, name)};
      if (!is_present(*machine_, copy.path)) continue;
      PredictedProcess trial = process;
      LoadSet load_set = assemble(trial, query, copy);
      copy.fault = load_set.fault;
      // A later setting of the user's may name this very folder.
      if (copy.fault && copy.fault->kind == FaultKind::untrusted) selection.folders.erase(real);
      selection.attempts.push_back(copy);
      const bool ends_search = !copy.fault || copy.fault->seen_by_probe;
      if (ends_search || (load_set.loads() && !selection.chosen)) {
        selection.chosen = copy;
        selection.load_set = std::move(load_set);
        selection.process = std::move(trial);
      }
      if (ends_search) return true;
    }
    if (selection.attempts.size() == attempts_before) selection.attempts.push_back({place});
  }
  return false;
}

std::optional<Fault> OwnLoader::own_fault(const Query& query, const Attempt& copy) const {
  // A copy that is only being assessed would get the right name through a link.
  const std::string name =
      query.names.empty() ? machine_->binaries().header(copy.path).soname : file_name(copy.path);
  std::optional<Fault> fault = library_fault(*machine_, copy.path);
  if (!fault) fault = trust_fault(*machine_, copy.place, copy.path);
  if (!fault) fault = release_fault(*machine_, copy.path, name, query.need, resolution_.cuda);
  if (!fault && query.linked) fault = missing_symbols(*machine_, query.asked_by, copy.path);
  if (!fault && query.linked && !query.need.library->shipped_with.empty()) {
    const auto asking = identify_file(*machine_, query.asked_by);
    if (asking && asking->library == &family_of(*query.need.library)) {
      fault = version_clash(*machine_, query.asked_by, copy.path);
    }
  }
  if (fault && fault->asked_by.empty()) fault->asked_by = query.asked_by;
  return fault;
}

std::optional<Fault> OwnLoader::find_parts(const Query& query, const Attempt& copy,
                                           Strings& parts) const {
  const std::string& main = copy.path;
  const auto known = identify_file(*machine_, main);
  if (!known) return std::nullopt;
  Strings missing;
  for (const Part* part : parts_of(*query.need.library, known->suffix.major)) {
    const std::string name = part_file_name(*part, {known->suffix.major}, machine_->platform());
    const std::string file = part_beside(*machine_, main, *part);
    if (file.empty()) {
      if (!part->optional) missing.push_back(name);
      continue;
    }
    std::optional<Fault> fault = library_fault(*machine_, file);
    if (!fault) fault = trust_fault(*machine_, copy.place, file);
    if (!fault) {
      fault = release_fault(*machine_, file, name, {query.need.library}, resolution_.cuda);
    }
    if (!fault) fault = version_clash(*machine_, main, file);
    if (!fault) parts.push_back(file);
    // An optional part of another release is a leftover, which this release does not open.
    if (fault && !part->optional) return fault;
  }
  if (missing.empty()) return std::nullopt;
  return Fault{FaultKind::part_missing, missing.front(), main,
               text("lacks its part{} {}", missing.size() > 1 ? "s" : "", prose_list(missing)),
               main};
}

/// Adds one file to the load set, after the libraries of NVIDIA's that it links to.
void OwnLoader::load(PredictedProcess& process, const Query& query, const std::string& file,
                     const SearchFolder& place, LoadSet& load_set) const {
  const std::string& soname = machine_->binaries().header(file).soname;
  for (const std::string& name : machine_->binaries().header(file).needed) {
    const auto known = identify(name);
    if (!known || known->library == query.need.library || contains(query.pending, name) ||
        !load_set.loads()) {
      continue;
    }
    if (for_other_loader_ && known->library->role == Role::driver) continue;
    Query dependency{{known->library}, {name}, file, place.named_by_user, true, query.pending};
    dependency.pending.push_back(soname);
    if (dependency.pending.size() > limits::dependency_depth) {
      refuse_past(text("{} is needed through", name), limits::dependency_depth,
                  "other libraries in a row");
    }
    const Selection selection = select(process, dependency);
    note_fault(load_set, selection.load_set.fault);
    for (const std::string& each : selection.load_set.files) add_once(load_set.files, each);
  }
  if (!load_set.loads()) return;

  const std::string real = machine_->files.real_path(file);
  const auto other = process.loaded_as(loaded_name(*machine_, file));
  if (other && machine_->files.real_path(process.objects[*other].path) != real) {
    // A part of another install is in the process, and would answer in place of this one.
    const LoadedObject& loaded = process.objects[*other];
    note_fault(load_set, Fault{FaultKind::mixed, soname, loaded.path,
                               text("is in the way of {}", file), file, loaded.place});
    return;
  }
  const ObjectId first_object = process.objects.size();

  process.open({real, std::nullopt, {{place, real}}});
  // Under the name that it was loaded by, a copy is found even if its file has been replaced.
  add_once(load_set.files, other ? process.objects[*other].path : real);

  const auto note_unless_excused = [&](Fault fault) {
    if (!fault.place.origin.is_known() && fault.kind != FaultKind::absent) fault.place = place;
    if (!for_other_loader_ || fault.kind == FaultKind::mixed) {
      note_fault(load_set, std::move(fault));
    }
  };
  for (size_t index = 0; index < process.lookups.size(); ++index) {
    if (!process.lookups[index].object) {
      note_unless_excused(process.fault_of(process.lookups[index]));
    }
  }
  for (ObjectId id = first_object; id < process.objects.size(); ++id) {
    if (auto fault = dependency_trust_fault(*machine_, process.objects[id], real)) {
      note_unless_excused(*fault);
    }
    for (const Fault& fault : linking_faults(process, id, SymbolCheck::among_nvidia)) {
      note_unless_excused(fault);
    }
  }
  process.lookups.clear();  // They have been judged, and the process is copied for every try.
}

LoadSet OwnLoader::assemble(PredictedProcess& process, const Query& query,
                            const Attempt& copy) const {
  constexpr size_t steps_for_a_copy = 20;
  process.count_steps(steps_for_a_copy);
  LoadSet load_set{{}, own_fault(query, copy)};
  Strings files;
  if (load_set.loads()) note_fault(load_set, find_parts(query, copy, files));
  if (load_set.fault) load_set.fault->place = copy.place;
  files.push_back(copy.path);
  for (const std::string& file : files) {
    if (load_set.loads() && (file == copy.path || !process.waits_for_driver(file))) {
      load(process, query, file, copy.place, load_set);
    }
  }
  return load_set;
}

}  // namespace cuload::impl
