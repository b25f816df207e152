#include <cuload/cuload.h>

#include <cuload/cuload.hpp>

#include "dynload/c_result.hpp"
#include "report/finding.hpp"

namespace {

using cuload::impl::guarded;
using cuload::impl::or_empty;

constexpr cuload_status load_statuses[] = {CULOAD_OK, CULOAD_ABSENT, CULOAD_BROKEN};

const char* field(const cuload_result* result, const std::string cuload_result::*member) {
  return result != nullptr ? (result->*member).c_str() : "";
}

cuload_result result_of(const cuload::LoadResult& load) {
  return {cuload::impl::has_code(load.finding, "unknown-library")
              ? CULOAD_INVALID
              : load_statuses[static_cast<size_t>(load.status)],
          load.finding.code,
          load.message,

          load.path,
          load.version.str(),
          load.found_via,
          load.finding};
}

cuload_result failure_of(const char* library) {
  try {
    const auto failure = cuload::drop_in_failure(or_empty(library));
    return failure ? result_of(*failure) : cuload_result{CULOAD_OK};
  } catch (const std::invalid_argument& error) {
    return {.message = error.what()};
  }
}

}  // namespace

cuload_result* cuload_try_load(const char* library, const char* cuda) {
  return guarded<cuload_result*>(nullptr, [&] {
    return new cuload_result(result_of(cuload::try_load(or_empty(library), or_empty(cuda))));
  });
}

cuload_result* cuload_preload(const char* library, const char* cuda) {
  return guarded<cuload_result*>(nullptr, [&] {
    return new cuload_result(result_of(cuload::preload(or_empty(library), or_empty(cuda))));
  });
}

cuload_result* cuload_drop_in_failure(const char* library) {
  return guarded<cuload_result*>(nullptr, [&] { return new cuload_result(failure_of(library)); });
}

cuload_status cuload_result_status(const cuload_result* result) {
  return result != nullptr ? result->status : CULOAD_INVALID;
}
const char* cuload_result_code(const cuload_result* result) {
  return field(result, &cuload_result::code);
}
const char* cuload_result_message(const cuload_result* result) {
  return field(result, &cuload_result::message);
}
const char* cuload_result_path(const cuload_result* result) {
  return field(result, &cuload_result::path);
}
const char* cuload_result_version(const cuload_result* result) {
  return field(result, &cuload_result::version);
}
const char* cuload_result_found_via(const cuload_result* result) {
  return field(result, &cuload_result::found_via);
}
void cuload_result_free(cuload_result* result) { delete result; }

int cuload_has_function(const char* library, const char* name) {
  return cuload::has_function(or_empty(library), or_empty(name)) ? 1 : 0;
}

void* cuload_address_of(const char* library, const char* name) {
  return cuload::address_of(or_empty(library), or_empty(name));
}

void* cuload_handle_of(const char* library) { return cuload::handle_of(or_empty(library)); }

cuload_status cuload_add_file_name(const char* library, const char* name) {
  return guarded(CULOAD_INVALID, [&] {
    cuload::add_file_name(or_empty(library), or_empty(name));
    return CULOAD_OK;
  });
}

cuload_status cuload_set_directory(const char* library, const char* path) {
  return guarded(CULOAD_INVALID, [&] {
    cuload::set_directory(or_empty(library), or_empty(path));
    return CULOAD_OK;
  });
}

cuload_status cuload_add_directory(const char* library, const char* path) {
  return guarded(CULOAD_INVALID, [&] {
    cuload::add_directory(or_empty(library), or_empty(path));
    return CULOAD_OK;
  });
}

cuload_status cuload_set_log_level(int level) {
  if (level < -1 || level > CULOAD_LOG_ERROR) return CULOAD_INVALID;
  cuload::set_log_level(level >= 0 ? std::optional(static_cast<cuload::LogLevel>(level))
                                   : std::nullopt);
  return CULOAD_OK;
}

cuload_status cuload_set_log_sink(cuload_log_sink sink, void* context) {
  return guarded(CULOAD_INVALID, [&] {
    const cuload::LogSink forward = [=](cuload::LogLevel level, std::string_view message) {
      sink(static_cast<cuload_log_level>(level), std::string(message).c_str(), context);
    };
    cuload::set_log_sink(sink != nullptr ? forward : cuload::LogSink{});
    return CULOAD_OK;
  });
}

const char* cuload_version() { return CULOAD_VERSION; }
