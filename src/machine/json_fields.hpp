// Plain data as JSON, for snapshots and for the probe's child. These names are the snapshot format:
// none is ever changed. A field at its default is left out.
#pragma once

#include <nlohmann/json.hpp>

#include "machine/observations.hpp"

namespace cuload {

inline void to_json(nlohmann::json& json, const Version& version) { json = version.str(); }
inline void from_json(const nlohmann::json& json, Version& version) {
  version = Version::parse(json.get_ref<const std::string&>()).value_or(Version{});
}

namespace impl {

template <class Value>
void write_field(nlohmann::json& json, const char* name, const Value& value, const Value& usual) {
  nlohmann::json written = value;
  if (written != nlohmann::json(usual)) json[name] = std::move(written);
}

template <class Value>
void write_field(nlohmann::json& json, const char* name, const std::optional<Value>& value,
                 const std::optional<Value>& /*usual*/) {
  if (value) json[name] = *value;
}

template <class Value>
void read_field(const nlohmann::json& json, const char* name, Value& value) {
  if (json.contains(name)) json.at(name).get_to(value);
}

template <class Value>
void read_field(const nlohmann::json& json, const char* name, std::optional<Value>& value) {
  if (json.contains(name)) json.at(name).get_to(value.emplace());
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define CULOAD_WRITE_FIELD(name) write_field(json, #name, value.name, usual.name);
#define CULOAD_READ_FIELD(name) read_field(json, #name, value.name);
#define CULOAD_JSON_FIELDS(Type, ...)                                          \
  inline void to_json(nlohmann::json& json, const Type& value) {               \
    const Type usual{};                                                        \
    json = nlohmann::json::object();                                           \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(CULOAD_WRITE_FIELD, __VA_ARGS__)) \
  }                                                                            \
  inline void from_json(const nlohmann::json& json, Type& value) {             \
    value = {};                                                                \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(CULOAD_READ_FIELD, __VA_ARGS__))  \
  }
// NOLINTEND(bugprone-macro-parentheses)

NLOHMANN_JSON_SERIALIZE_ENUM(FailureKind, {{FailureKind::status, "status"},
                                           {FailureKind::load_error, "load-error"},
                                           {FailureKind::missing_function, "missing-function"},
                                           {FailureKind::wrong_result, "wrong-result"},
                                           {FailureKind::crashed, "crashed"},
                                           {FailureKind::timed_out, "timed-out"},
                                           {FailureKind::not_started, "not-started"}})
CULOAD_JSON_FIELDS(StepFailure, kind, step, library, call, device, status, detail, output,
                   gpu_was_full)
CULOAD_JSON_FIELDS(ObservedDevice, index, name, capability, compute_mode, verified)
CULOAD_JSON_FIELDS(ObservedLibrary, name, real_path, version)
CULOAD_JSON_FIELDS(Observations, driver_path, driver_version, driver_cuda, init_status, devices,
                   installed_uuids, libraries, failures, mapped, not_checked)

}  // namespace impl
}  // namespace cuload
