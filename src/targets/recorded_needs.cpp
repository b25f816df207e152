#include "targets/recorded_needs.hpp"

#include "search/linking.hpp"
#include "search/process.hpp"
#include "search/release.hpp"
#include "support/lists.hpp"
#include "targets/system_loader.hpp"

namespace cuload::impl {
namespace {

/// What one file's marks say of a library.
struct Use {
  bool is_marked = false;  ///< An older cuload made no marks.
  bool is_required = false;
  bool is_referred_to = false;
  bool keeps_unused = false;  ///< The linker has kept every real name, called or not.
  Version headers{};
  Strings calls{};  ///< Other than those that it asks about.
};

Use use_in(const Machine& machine, const std::string& file, const Library& library) {
  Use use;
  for (const std::string& record : machine.binaries().recorded_needs(file)) {
    Strings fields = words(record);
    fields.resize(3);
    if (fields[1] != library.name) continue;
    if (fields[0] == "needs" || fields[0] == "optional") {
      use.is_marked = true;
      use.is_required = use.is_required || fields[0] == "needs";
      use.headers = std::max(use.headers, Version::parse(fields[2]).value_or(Version{}));
      continue;
    }
    use.is_referred_to = true;
    use.keeps_unused = use.keeps_unused || fields[2].starts_with("cuload_uncalled");
    if (fields[0] == "calls") use.calls.push_back(fields[2]);
  }
  if (use.keeps_unused) use.calls.clear();
  return use;
}

/// A record reads "cudnn 12.9 9.10.2": the library, its CUDA and, for an add-on, its own version.
void add_need(const Machine& machine, const std::string& file, const std::string& record,
              Target& target) {
  Strings fields = words(record);
  fields.resize(3);
  Need need{find_library(fields[0])};
  const Version cuda = Version::parse(fields[1]).value_or(Version{});
  if (need.library == nullptr) return;
  const Use use = use_in(machine, file, *need.library);
  need.optional = need.library->role == Role::driver ||
                  (use.is_marked && !(use.is_required && use.is_referred_to));
  if (Need* earlier = first_where(target.needs,
                                  [&](const Need& each) { return each.library == need.library; })) {
    earlier->optional = earlier->optional && need.optional;
    return;
  }
  if (need.library->role == Role::addon) {
    need.built_against = Version::parse(fields[2]).value_or(Version{});
    need.version = {need.built_against.major};
  }
  if (names_for(need, cuda).empty()) return;
  // The driver's header asks for no CUDA: a program built with a newer one runs on an older driver.
  if (need.library->role != Role::driver) target.cuda = cuda;
  target.needs.push_back(need);
}

/// cuload's loader takes a copy whatever functions it has, and the call of one that it lacks fails.
void add_missing_functions(const Machine& machine, const std::string& file,
                           Resolution& resolution) {
  for (const Resolved& resolved : resolution.libraries) {
    Use use = use_in(machine, file, *resolved.need.library);
    std::erase_if(use.calls, [&](const std::string& function) {
      return any_where(resolved.files, [&](const std::string& each) {
        return machine.binaries().symbols(each).may_define({function, nullptr, false});
      });
    });
    if (use.calls.empty() || resolved.files.empty()) continue;
    Fault fault = symbol_fault(machine, file, resolved.path, use.calls);
    fault.place = resolved.place;
    fault.least_version =
        release_declaring(version_of(machine, resolved.path), use.headers, resolution.cuda);
    resolution.add({fault, resolved.need, use.is_required ? Severity::error : Severity::note,
                    prose_list(resolved.names, "or"), resolved.attempts});
  }
}

}  // namespace

Target binary_target(const Machine& machine, const std::string& path) {
  Target target{BinaryFile{path}};
  // Only the list of files is wanted, and judging them would take most of the time.
  const PredictedProcess process = process_after(machine, load_steps(machine, target));
  bool is_reached = false;
  for (const LoadedObject& object : process.objects) {
    is_reached =
        is_reached || machine.files.real_path(object.path) == machine.files.real_path(path);
    if (!is_reached || (!object.names.empty() && identify(object.names.front()))) continue;
    for (const std::string& record :
         without_repeats(machine.binaries().recorded_needs(object.path))) {
      add_need(machine, object.path, record, target);
    }
  }
  std::sort(target.needs.begin(), target.needs.end(),
            [](const Need& a, const Need& b) { return a.library < b.library; });
  target.subject = BinaryFile{path, !target.needs.empty()};
  return target;
}

Strings libraries_with_unknown_calls(const Machine& machine, const Resolution& resolution) {
  Strings titles;
  for (const std::string& file : resolution.other_files) {
    for (const Resolved& resolved : resolution.libraries) {
      const Use use = use_in(machine, file, *resolved.need.library);
      if (use.keeps_unused && !resolved.files.empty()) {
        add_once(titles, resolved.need.library->title);
      }
    }
  }
  return titles;
}

Resolution resolve_inside(const Machine& machine, const std::string& path, Resolution linked,
                          NeedSet wanted) {
  const std::string* module = first_where(linked.other_files, [&](const std::string& file) {
    return !machine.binaries().recorded_needs(file).empty();
  });
  const std::string driver = driver_file_name(machine.platform());
  // Unless the file links to the driver, cuload's loader finds it, and not the system's.
  if (!any_where(linked.other_files, [&](const std::string& file) {
        return contains(machine.binaries().header(file).needed, driver);
      })) {
    std::erase_if(linked.libraries,
                  [](const Resolved& each) { return each.need.library == &driver_library(); });
    std::erase_if(linked.problems,
                  [](const Problem& each) { return each.need.library == &driver_library(); });
  }

  Machine inside = machine;
  inside.process = {machine.binaries().header(path).is_program ? machine.files.real_path(path) : "",
                    module != nullptr ? *module : path,
                    {},
                    {}};
  Strings mapped = linked.other_files;
  for (const Resolved& resolved : linked.libraries) append(mapped, resolved.files);
  for (const std::string& file : mapped) {
    inside.process->mapped.push_back({file, loaded_name(machine, file)});
  }
  if (!wanted.cuda.known()) wanted.cuda = linked.cuda;
  Resolution resolution = resolve_with_cuload(inside, wanted);
  for (const std::string& file : linked.other_files) {
    add_missing_functions(machine, file, resolution);
  }
  for (Problem& problem : linked.problems) resolution.add(std::move(problem));
  for (Resolved& resolved : linked.libraries) {
    if (resolution.find(*resolved.need.library) == nullptr) {
      resolution.libraries.push_back(std::move(resolved));
    }
  }
  resolution.other_files = std::move(linked.other_files);
  return resolution;
}

}  // namespace cuload::impl
