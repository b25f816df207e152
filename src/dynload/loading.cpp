#include <cuload/cuload.hpp>

#include "dynload/c_result.hpp"
#include "dynload/drop_in.hpp"
#include "dynload/load.hpp"
#include "dynload/settings.hpp"
#include "dynload/user_library.hpp"
#include "report/finding.hpp"
#include "system/log.hpp"

namespace cuload {
namespace {

using namespace impl;

NeedSet need_named(std::string_view library, std::string_view cuda) {
  if (const auto* declared = find_user_binding(library)) return needs_of(*declared);
  parse_need(
      library);  // This refuses a list, and an empty name, which would stand for the default list.
  return with_linked_versions(parse_needs({std::string(library)}, cuda));
}

const Library& library_named(std::string_view name) {
  const auto* declared = find_user_binding(name);
  return declared != nullptr ? user_library(*declared) : *parse_need(name).library;
}

LoadResult result_of(const Error& error) {
  const bool is_absent = means_absent(error.finding().code);
  return {is_absent ? LoadStatus::absent : LoadStatus::broken,
          {},
          {},
          {},
          error.finding(),
          error.what()};
}

LoadResult attempt_load(std::string_view library, std::string_view cuda, bool opens_all) {
  LoadResult result;
  try {
    const LoadedLibrary& loaded = load(need_named(library, cuda));
    for (const std::string& file : opens_all ? loaded.files : Strings{}) {
      const Module module = Module::open(file);
      if (!module.is_open()) log(LogLevel::warning, module.error());
    }
    result = {LoadStatus::loaded, loaded.path, loaded.version, loaded.found_via, {}, {}};
  } catch (const Error& error) {
    result = result_of(error);
  } catch (const std::invalid_argument& error) {
    result.finding = make_finding("unknown-library", error.what());
    result.message = error.what();
  }
  return result;
}

LoadResult guarded_load(std::string_view library, std::string_view cuda, bool opens_all) noexcept {
  try {
    return attempt_load(library, cuda, opens_all);
  } catch (...) {
    return {};  // Memory has run out, so there is none for an explanation.
  }
}

}  // namespace

LoadResult try_load(std::string_view library, std::string_view cuda) noexcept {
  return guarded_load(library, cuda, false);
}

LoadResult preload(std::string_view library, std::string_view cuda) noexcept {
  return guarded_load(library, cuda, true);
}

bool has_function(std::string_view library, std::string_view name) noexcept {
  return address_of(library, name) != nullptr;
}

void* address_of(std::string_view library, std::string_view name) noexcept {
  static const char mark[] = CULOAD_MARK "asks";
  const detail::RecordKeeper keeper(mark);
  return guarded<void*>(nullptr, [&] {
    const LoadedLibrary* loaded = load_unexplained(need_named(library, {}));
    return loaded != nullptr ? loaded->symbol(std::string(name).c_str()) : nullptr;
  });
}

void* handle_of(std::string_view library) noexcept {
  return guarded<void*>(nullptr, [&] {
    const LoadedLibrary* loaded = load_unexplained(need_named(library, {}));
    return loaded != nullptr ? loaded->module.handle() : nullptr;
  });
}

void add_file_name(std::string_view library, std::string_view name) {
  if (name.empty() || name.find_first_of("/\\ \t\r\n") != std::string_view::npos) {
    throw std::invalid_argument(
        text("'{}' is not a file name such as libnvrtc-*.so.12. A folder goes to set_directory.",
             printable(name)));
  }
  add_further_name(library_named(library), name);
}

void set_directory(std::string_view library, std::string_view path) {
  set_override(library_named(library), path);
}

void add_directory(std::string_view library, std::string_view path) {
  if (path.empty()) throw std::invalid_argument("add_directory needs a folder.");
  add_further_directory(library.empty() ? nullptr : &library_named(library), path);
}

void set_log_sink(LogSink sink) { replace_log_sink(std::move(sink)); }

std::optional<LoadResult> drop_in_failure(std::string_view library) {
  const DropInFailure* failure =
      latest_drop_in_failure(library.empty() ? nullptr : &library_named(library));
  if (failure == nullptr) return std::nullopt;
  return result_of(failure->error);
}

void set_drop_in_handler(DropInHandler handler) { replace_drop_in_handler(std::move(handler)); }

Version version() noexcept { return Version::parse(CULOAD_VERSION).value_or(Version{}); }

}  // namespace cuload
