#include "dynload/load.hpp"

#include <atomic>
#include <cuload/detail/binding.hpp>

#include "dynload/device_code.hpp"
#include "dynload/failure.hpp"
#include "dynload/late_files.hpp"
#include "dynload/reported_version.hpp"
#include "dynload/settings.hpp"
#include "dynload/tracers.hpp"
#include "report/finding.hpp"
#include "report/render.hpp"
#include "search/choose_cuda.hpp"
#include "search/release.hpp"
#include "search/searched_places.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"
#include "system/log.hpp"

namespace cuload::impl {
namespace {

/// Only ever grows, so it is read without a lock.
constinit std::atomic<const LoadedLibrary*> last_loaded{nullptr};

bool is_too_old(Version found, Version needed) {
  return needed.known() && (found.major != needed.major || (found.minor >= 0 && found < needed));
}

const LoadedLibrary& remember(LoadedLibrary library) {
  auto* kept = new LoadedLibrary(std::move(library));
  kept->next = last_loaded.load();
  while (!last_loaded.compare_exchange_weak(kept->next, kept)) {
  }
  return *kept;
}

void log_search(const Machine& machine, const Resolution& resolution) {
  if (!is_logged(LogLevel::debug)) return;
  for (const Resolved& resolved : resolution.libraries) {
    for (const SearchedPlace& place :
         searched_places(machine, resolved.attempts, resolved.need.library)) {
      log(LogLevel::debug, text("{}: {} ({}): {}", resolved.need.library->name, place.folder,
                                place.origin, place.outcome));
    }
  }
}

void log_warnings(const Machine& machine, const Resolution& found) {
  for (const Resolved& resolved : found.libraries) {
    for (const Attempt& attempt :
         resolved.files.empty() ? std::vector<Attempt>{} : resolved.attempts) {
      const bool passed_over = attempt.fault && attempt.path != resolved.path &&
                               machine.binaries().header(attempt.path).bits != 32;
      if (passed_over) {
        log(LogLevel::warning, text("passed over {}: {}", attempt.path, attempt.fault->sentence()));
      }
    }
    if (const std::string older = older_than_built_against(machine, resolved); !older.empty()) {
      log(LogLevel::warning, older);
    }
  }
  for (const Problem& problem : found.problems) {
    if (problem.severity == Severity::warning || problem.fault.tolerable) {
      log(LogLevel::warning, problem.fault.sentence());
    }
  }
}

/// The last file is the library itself. Stops at the first that does not load.
Module open_all(const Machine& machine, const Strings& preloaded, const Strings& files) {
  Module module;
  const bool is_verbose = is_logged(LogLevel::debug);
  for (const std::string& file : files) {
    if (is_verbose) log(LogLevel::debug, "opening " + file);
    module = Module::open(file, is_traced(machine, preloaded, file));
    if (!module.is_open()) break;
  }
  return module;
}

/// Asks a library of the user's own, if they have said how.
Version declared_version(const Module& module, const Library& library) {
  const detail::OwnLibrary& own = *find_user_binding(library.name)->own;
  void* function = own.version_function != nullptr ? module.symbol(own.version_function) : nullptr;
  return function != nullptr ? own.read_version(function) : Version{};
}

Resolution with_unfit_release(Resolution resolution, const Resolved& resolved, Version found) {
  const Version least = resolved.need.version;
  resolution.add({{found.major > least.major ? FaultKind::wrong_major : FaultKind::too_old,
                   file_name(resolved.path), resolved.path,
                   text("{}, but {} or a later {}.x is needed",
                        found.known() ? "is version " + found.str() : "states no version",
                        least.str(), least.major)},
                  resolved.need,
                  Severity::error,
                  prose_list(resolved.names, "or"),
                  resolved.attempts});
  return resolution;
}

[[noreturn]] void raise_missing_function(const NeedSet& wanted, const LoadedLibrary& loaded,
                                         std::string_view function, Version headers) {
  const Machine machine = process_machine();
  const Resolution resolution = resolve_with_cuload(machine, wanted);
  raise_precondition(
      text("Cannot find {} in the {} shared library.", function, loaded.library->name),
      explain_once({machine, wanted, resolution, *loaded.library, "", &loaded, function, headers}));
}

/// Returns null after it has called `on_failure`.
const LoadedLibrary* search_and_open(const NeedSet& wanted,
                                     const std::function<void(const LoadFailure&)>& on_failure) {
  const Library& library = *wanted.needs.front().library;
  Machine machine = process_machine();
  const bool is_nvidias = library.declared_files.empty();
  const Version cuda =
      is_nvidias && !wanted.cuda.known() ? choose_cuda(machine, wanted.needs) : wanted.cuda;
  const Resolution resolution = resolve_with_cuload(machine, {cuda, wanted.needs});
  const Resolved& resolved = *resolution.find(library);
  const auto fail = [&](const Resolution& found, const Library& culprit,
                        const std::string& refusal = {}) {
    on_failure({machine, wanted, found, culprit, refusal});
    return nullptr;
  };
  log_search(machine, resolution);
  if (resolved.files.empty()) return fail(resolution, library);
  Strings preloaded = preloaded_files(machine);
  // A library of the user's own needs the driver only if it brings in some of NVIDIA's.
  if (library.role != Role::driver && (is_nvidias || resolved.files.size() > 1)) {
    if (driver_is_hazard(machine, resolution)) return fail(resolution, driver_library());
    open_all(machine, preloaded, resolution.find(driver_library())->files);
  }
  const Module module = open_all(machine, preloaded, files_needed_now(machine, resolved));
  if (!module.is_open()) return fail(resolution, library, module.error());

  const auto known = identify_file(machine, resolved.path);
  const int major = known ? known->suffix.major : std::max(resolved.need.version.major, 0);
  Version reported;
  if (!is_nvidias) {
    reported = declared_version(module, library);
    if (is_too_old(reported, resolved.need.version)) {
      return fail(with_unfit_release(resolution, resolved, reported), library);
    }
  } else if (reports_own_version(machine, resolved.files)) {
    reported = reported_version(module, library, major);
  }
  machine.observed.libraries.push_back(
      {std::string(library.name), machine.files.real_path(resolved.path), reported});
  const Version version = reported.known() ? reported : version_of(machine, resolved.path);
  // A wheel's file does not show its minor, so this can be the first that is known of it.
  if (resolved.need.version.minor > 0 && is_too_old(version, resolved.need.version)) {
    const Resolution again = resolve_with_cuload(machine, {cuda, wanted.needs});
    if (again.problem_stopping(library) != nullptr) return fail(again, library);
  }
  log_warnings(machine, resolution);
  if (is_logged(LogLevel::info)) {
    log(LogLevel::info, text("loaded {} {} from {} ({})", library.name, version.str(),
                             resolved.path, resolved.place.origin.label()));
  }
  LoadedLibrary loaded{&library,
                       module,
                       resolved.path,
                       resolved.place.origin.label(),
                       version,
                       cuda,
                       override_of(library),
                       resolved.files,
                       std::move(preloaded)};
  if (&library == &runtime_library()) replay_registrations(loaded);
  return &remember(std::move(loaded));
}

}  // namespace

void* LoadedLibrary::symbol(const char* name) const {
  if (!preloaded.empty()) {
    const Definition first = global_definition(name);
    if (contains(preloaded, first.file)) return first.address;
  }
  return module.symbol(name);
}

const LoadedLibrary* load_unexplained(const NeedSet& wanted) {
  const LoadedLibrary* loaded = find_loaded(wanted);
  return loaded != nullptr ? loaded : search_and_open(wanted, [](const LoadFailure&) {});
}

const LoadedLibrary& load(const NeedSet& wanted, std::string_view function, bool needs_gpu) {
  if (const LoadedLibrary* loaded = find_loaded(wanted)) return *loaded;
  const Library& library = *wanted.needs.front().library;
  Finding finding;
  try {
    const auto* loaded = search_and_open(wanted, [&](const LoadFailure& failure) {
      if (needs_gpu) finding = absent_gpu(failure.machine);
      finding.library = library.name;
      if (finding.code.empty()) finding = explain_once(failure);
    });
    if (loaded != nullptr) return *loaded;
  } catch (const LimitError& error) {
    finding = limit_finding(error);
    finding.library = library.name;
  }
  raise_precondition(text("Cannot load {} shared library{}.", library.name,
                          function.empty() ? "" : text(", which {} needs", function)),
                     std::move(finding));
}

PreconditionNotMetError precondition_error(std::string_view headline, Finding finding) {
  const std::string message = render_error("PreconditionNotMetError", headline, finding);
  return {message, std::move(finding)};
}

void raise_precondition(std::string_view headline, Finding finding) {
  throw precondition_error(headline, std::move(finding));
}

const LoadedLibrary* find_loaded(const NeedSet& wanted) {
  const Need& need = wanted.needs.front();
  const bool any_cuda = need.library->role == Role::driver || !wanted.cuda.known();
  for (const LoadedLibrary* each = last_loaded.load(); each != nullptr; each = each->next) {
    if (each->library == need.library && (any_cuda || each->cuda.major == wanted.cuda.major) &&
        !is_too_old(each->version, need.version) && each->override == override_of(*need.library)) {
      return each;
    }
  }
  return nullptr;
}

}  // namespace cuload::impl

void* cuload::detail::resolve(const Binding& binding, const char* function) {
  const impl::NeedSet wanted = impl::needs_of(binding);
  const impl::LoadedLibrary* loaded = &impl::load(wanted, function);
  void* address = loaded->symbol(function);
  if (address == nullptr) impl::raise_missing_function(wanted, *loaded, function, binding.version);
  return address;
}
