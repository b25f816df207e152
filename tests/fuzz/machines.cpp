// A snapshot can describe any machine, so these bytes also reach the search, the rules and each
// format.

#include "binary/bytes.hpp"
#include "diagnostics/diagnose.hpp"
#include "probe/observe.hpp"
#include "readers.hpp"
#include "report/render.hpp"
#include "report/render_ci.hpp"
#include "snapshot/snapshot.hpp"
#include "support/json.hpp"
#include "targets/packages/framework_target.hpp"

namespace cuload::testing {
namespace {

using namespace impl;
using Json = nlohmann::json;

/// The kept one, with the fields that it leaves out because it was taken without a GPU.
Json snapshot_to_edit() {
  Json json = Json::parse(read_input(CULOAD_KEPT_SNAPSHOT, limits::snapshot_bytes).value_or(""));
  json["facts"] = Json::array({json["facts"][0]});
  json["machine"]["system"] = "linux";
  json["machine"]["unresponsive"] = {"/mnt"};
  json["machine"]["environment"].update(
      {{"LD_PRELOAD", ""}, {"CUDA_HOME", ""}, {"CONDA_PREFIX", ""}, {"SHELL", "bash"}});
  json["observations"] = Json::parse(R"([{
    "driver_path": "/usr/lib/x86_64-linux-gnu/libcuda.so.550.54.14", "driver_cuda": "12.4", "init_status": 0,
    "devices": [{"index": 0, "name": "A100", "capability": "8.0", "compute_mode": 0, "verified": ["context"]}],
    "libraries": [{"name": "cudnn", "real_path": "/opt/cudnn/lib/libcudnn.so.9", "version": "9.0.0"}],
    "failures": [{"kind": "status", "step": "cublas", "library": "cublas", "call": "cublasSgemm", "device": 0,
                  "status": 13, "detail": "", "output": ""}],
    "mapped": ["/opt/cudnn/lib/libcudnn.so.9"], "installed_uuids": ["GPU-0"]}])");
  return json;
}

void list_values(Json& json, std::vector<Json*>& values) {
  if (!json.is_structured()) return values.push_back(&json);
  for (Json& each : json) list_values(each, values);
}

std::string edited(std::string_view edits) {
  static const Json kept = snapshot_to_edit();
  Json json = kept;
  std::vector<Json*> values;
  list_values(json, values);
  for (const std::string& edit : words(edits, "\n")) {
    if (edit.size() < 3) continue;
    Json& value = *values[u16(edit, 0) % values.size()];
    const std::string operand = edit.substr(3);
    const Json& other = *values[u16(operand, 0) % values.size()];
    if (value.is_boolean()) {
      value = !value.get<bool>();
    } else if (edit[2] == '=' && other.type() == value.type()) {
      value = Json(other);
    } else if (value.is_number()) {
      value = parse_int(operand).value_or(static_cast<int>(u32(operand, 0)));
    } else {
      value = (edit[2] == '+' ? value.get<std::string>() : "") + operand;
    }
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void judge(Machine machine, Target target, Level level) {
  observe(machine, target, Level::files, {});
  const Report report =
      diagnose(machine, target, {.level = level, .warns_for_ordinary_programs = true}, all_rules())
          .report;
  for (const Finding& finding : report.findings) {
    must_hold(find_finding_kind(finding.code) != nullptr, "a finding has a code");
    must_be_text(render_error("Error", "", finding));
  }
  const std::string json = render_json(report);
  must_hold(Json::accept(json), "the report is JSON");
  for (const std::string& output :
       {json, render_junit(report, true), render_markdown(report), render_github(report, true)}) {
    must_be_text(output);
  }
}

}  // namespace

bool read_as_snapshot(std::string_view bytes) {
  std::optional<Snapshot> snapshot;
  try {
    const std::string json = bytes.starts_with('@') ? edited(bytes.substr(1)) : std::string(bytes);
    if (!bytes.starts_with('@')) std::ignore = read_snapshot_facts(json);
    snapshot = read_snapshot(json);
  } catch (const std::invalid_argument&) {
    return false;
  }
  Machine& machine = snapshot->machine;
  if (!snapshot->observations.empty()) machine.observed = snapshot->observations.front();
  try {
    // One question each time, since a second would halve the number of machines that are tried.
    const std::vector<Target> frameworks =
        bytes.size() % 2 == 0 ? framework_targets(machine) : std::vector<Target>{};
    judge(machine, frameworks.empty() ? stated_target({}, "") : frameworks.front(),
          snapshot->level);
  } catch (const LimitError&) {
    return false;
  }
  return true;
}

}  // namespace cuload::testing
