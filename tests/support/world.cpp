#include "world.hpp"

#include <filesystem>
#include <fstream>

#include "catalog/releases.hpp"
#include "catch.hpp"
#include "snapshot/record.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"
#include "targets/packages/find_targets.hpp"

namespace cuload::testing {
namespace {

void add_number(std::string& bytes, std::uint64_t value, size_t size) {
  for (size_t at = 0; at < size; ++at) bytes += static_cast<char>(value >> (8 * at));
}

/// Adds the report to the test's file in CULOAD_TEST_REPORTS, for `./dev diff-reports`.
void save_report(const Report& report) {
  const std::string reports = current_variable("CULOAD_TEST_REPORTS");
  if (reports.empty()) return;
  const std::string test = Catch::getResultCapture().getCurrentTestName();
  static std::string latest_test;
  const bool is_first = std::exchange(latest_test, test) != test;
  std::filesystem::create_directories(path_in(reports, "unit"));
  std::ofstream(text("{}/unit/{}", reports, replace_all(test, "/", "_")),
                is_first ? std::ios::trunc : std::ios::app)
      << to_text(report) << to_json(report) << '\n';
}

}  // namespace

World::World() : system_folder(path_in("/usr/lib", machine().host.cpu->triplet)) {
  write("/etc/os-release", "ID=ubuntu\nID_LIKE=debian\n");
  write("/etc/group", "root:x:0:\n");
  write("/proc/cpuinfo", "flags\t: sse2 cx16 popcnt sse4_1 sse4_2 ssse3 avx\n");
  write(machine().host.cpu->interpreter, "");
  folder("/home/user");
  put(system_folder, {"libc.so.6"});
  put(system_folder, {"libz.so.1"});
  put_gpus("575.57.08", {8, 6});
  put_driver(system_folder, "575.57.08");
  put_toolkit(toolkit_folder, {12, 9});
  put_cudnn(toolkit_folder);
  ldconfig();
  put_program({.needs = usual_needs});
}

void World::put(const std::string& folder, const Tiny& tiny, const std::string& version) const {
  const std::string file = version.empty()
                               ? tiny.soname
                               : tiny.soname.substr(0, tiny.soname.find(".so")) + ".so." + version;
  copy(path_in(folder, file), build(tiny));
  if (file != tiny.soname) link(path_in(folder, tiny.soname), file);
}

void World::put_gpus(const std::string& module, Version capability, int count,
                     const std::string& name) {
  remove_gpus();
  write("/sys/module/nvidia/version", module + "\n");
  for (const char* node : {"/dev/nvidiactl", "/dev/nvidia-uvm"}) {
    write(node, "");
    set_mode(node, 0666);
  }
  for (int index = 0; index < count; ++index) {
    const std::string address = text("0000:0{}:00.0", index + 1);
    write(text("/sys/bus/pci/devices/{}/vendor", address), "0x10de\n");
    write(text("/sys/bus/pci/devices/{}/class", address), "0x030200\n");
    link(text("/sys/bus/pci/devices/{}/driver", address), "../../drivers/nvidia");
    write(text("/proc/driver/nvidia/gpus/{}/information", address),
          text("Model: \t\t {}\nGPU UUID: \t GPU-{}{}aa\n", name, index, index));
    write(text("/dev/nvidia{}", index), "");
    set_mode(text("/dev/nvidia{}", index), 0666);
    observed.devices.push_back({index, name, capability, 0, {}});
  }
  observed.init_status = 0;
  observed.driver_cuda = cuda_of_driver(Version::parse(module).value_or(Version{}));
}

void World::remove_gpus() {
  for (const char* path : {"/sys/module", "/proc/driver", "/dev"}) remove(path);
  folder("/sys/bus/pci/devices");
  observed = {};
}

void World::unload_module() {
  for (const char* path : {"/sys/module", "/proc/driver", "/dev"}) remove(path);
  remove(first_gpu + "/driver");
  driver_answers(100);
}

void World::uninstall_driver() {
  remove_matching(system_folder, "libcuda");
  observed = {};
}

void World::move_cudnn_home(const std::string& folder) const {
  remove_matching(toolkit_folder, "libcudnn");
  put_cudnn(folder);
  ldconfig();
}

std::string World::put_cudnn_wheel(Version version, int cuda) {
  remove_matching(toolkit_folder, "libcudnn");
  put_cudnn(venv_site + "/nvidia/cudnn/lib", version, cuda);
  std::string folder =
      record_wheel(text("nvidia-cudnn-cu{}", cuda), version.str() + ".21", "nvidia/cudnn/lib");
  put_program({.needs = usual_needs, .flags = {runpath(folder)}});
  return folder;
}

void World::put_driver(const std::string& folder, const std::string& version) const {
  remove_matching(folder, "libcuda.so");
  put(folder, {"libcuda.so.1", "", {"libc.so.6"}}, version);
  put(folder, {"libnvidia-ptxjitcompiler.so.1"}, version);
}

void World::put_toolkit(const std::string& folder, Version cuda,
                        const std::vector<GpuCode>& codes) const {
  const auto name = [&](const char* library) {
    return file_names(*find_library(library), cuda).front();
  };
  const std::string version = cuda.str() + ".1";
  for (const char* stem : {"libcudart", "libcublas", "libnvrtc"}) remove_matching(folder, stem);
  put(folder, {name("cudart")}, version);
  put(folder, {name("cublaslt")}, version);
  put(folder, {name("cublas"), gpu_code_source(codes), {name("cublaslt")}, {runpath("$ORIGIN")}},
      version);
  put(folder, {name("nvrtc")});
}

void World::put_cudnn(const std::string& folder, Version version, int cuda,
                      const std::vector<GpuCode>& codes) const {
  for (const auto& [name, file] : tiny_cudnn(version, cuda, codes, {"libz.so.1"})) {
    copy(path_in(folder, name), file);
  }
}

void World::put_program(Tiny program) {
  program.source += "void _start(void) {}";
  program.flags.emplace_back("-nostdlib");
  program.needs.emplace_back("libc.so.6");
  copy("/opt/app/app", build(program));
  target = installed_target(machine(), "/opt/app/app");
}

void World::put_paddle(const std::string& cuda) {
  const std::string site = conda_prefix + "/lib/python3.8/site-packages";
  environment["CONDA_PREFIX"] = conda_prefix;
  folder(conda_prefix + "/conda-meta");
  write(site + "/paddle/version/__init__.py",
        text("full_version    = '2.6.1'\ncuda_version='{}'\ncudnn_version = \"8.6.0\"\r\n", cuda));
  put(site + "/paddle/base", {"libpaddle.so", "", {}, {runpath("$ORIGIN/../libs")}});
  target = installed_target(machine(), "paddle");
}

std::string World::record_wheel(const std::string& name, const std::string& version,
                                const std::string& folder) {
  environment["VIRTUAL_ENV"] = "/home/user/venv";
  write("/home/user/venv/pyvenv.cfg", "home = /usr/bin\n");
  std::string record;
  for (const std::string& file : read_folder(at(path_in(venv_site, folder)))) {
    record += text("{}/{},sha256=x,1\r\n", folder, file);
  }
  write(text("{}/{}-{}.dist-info/RECORD", venv_site, replace_all(name, "-", "_"), version), record);
  return path_in(venv_site, folder);
}

void World::remove_matching(const std::string& folder, const std::string& prefix) const {
  for (const std::string& name : read_folder(at(folder))) {
    if (name.starts_with(prefix)) remove(path_in(folder, name));
  }
}

void World::driver_answers(int status) {
  observed.init_status = status;
  observed.devices.clear();
  observed.failures = {{.step = "driver", .library = "cuda", .call = "cuInit", .status = status}};
  const Resolution resolution = resolve(machine(), target);
  observed.driver_path = machine().files.real_path(resolution.find(driver_library())->path);
}

void World::ldconfig(Strings folders) const {
  folders.push_back(system_folder);
  const Machine now = machine();
  std::vector<std::pair<std::string, std::string>> entries;
  for (const std::string& folder : folders) {
    for (const std::string& name : now.files.names_in(folder)) {
      if (name == now.binaries().header(path_in(folder, name)).soname || name.ends_with(".so")) {
        entries.emplace_back(name, path_in(folder, name));
      }
    }
  }
  std::string bytes = "glibc-ld.so.cache1.1";
  add_number(bytes, entries.size(), 4);
  bytes.resize(48);
  std::string strings;
  for (const auto& [name, path] : entries) {
    add_number(bytes, now.host.cpu->cache_flag << 8 | 3, 4);
    for (const std::string& each : {name, path}) {
      add_number(bytes, 48 + 24 * entries.size() + strings.size(), 4);
      strings += each + '\0';
    }
    bytes.append(12, '\0');
  }
  write("/etc/ld.so.cache", bytes + strings);
}

Machine World::machine() const {
  Machine machine(root(), environment);
  machine.files.working_folder = working_folder;
  machine.observed = observed;
  if (user) machine.host.identity.user = *user;
  machine.process = process;
  machine.variables.path_at_start = loader_path_at_start;
  for (const std::string& dead : dead_folders) machine.files.avoid(dead);
  return machine;
}

CheckResult World::result() const {
  CheckResult result = diagnose(machine(), target,
                                {.level = level, .warns_for_ordinary_programs = true}, all_rules());
  // Each state of the machine is replayed once, since that takes far longer than the check.
  if (const std::string said = to_json(result.report); std::exchange(replayed_, said) != said) {
    check_replay(machine(), target, {.level = level, .warns_for_ordinary_programs = true},
                 result.report);
  }
  for (const Finding& finding : result.report.findings) {
    INFO(to_text(result.report));
    CHECK(find_finding_kind(finding.code) != nullptr);
    CHECK((finding.severity == Severity::note || !finding.fixes.empty()));
  }
  return result;
}

std::string codes_in(const Report& report, Severity least) {
  Strings codes;
  for (const Finding& finding : report.findings) {
    if (finding.severity <= least) codes.push_back(finding.code);
  }
  return join(codes, " ");
}

Strings dropped_variables(const Machine& machine, const std::set<std::string>& asked) {
  Strings dropped(asked.begin(), asked.end());
  std::erase_if(dropped, [&](const std::string& name) {
    // One that another's value spells, as in $NAME/lib, is kept for that.
    const auto spells_it = [&](const auto& each) { return has_text(upper(each.second), name); };
    // A mirror's address may hold a token, so a replay prints the maker's.
    return name.empty() || fits_pattern(name, "CULOAD_*_INDEX") ||
           is_kept_variable(machine.is_windows() ? upper(name) : name) ||
           any_where(machine.variables.all, spells_it);
  });
  return dropped;
}

void check_replay(const Machine& machine, const Target& target, const Request& request,
                  const Report& report) {
  save_report(report);
  // A snapshot is taken from outside any process.
  if (machine.process ||
      machine.variables.loader_path() != machine.variables.get(machine.path_variable())) {
    return;
  }
  std::set<std::string> asked;
  Machine watched = machine;
  watched.variables.asked = &asked;
  Snapshot snapshot = record({watched, {}, {{watched, target}}}, report);
  CHECK(dropped_variables(machine, asked) == Strings{});
  // With no home there is nothing to mask, so the target's paths still hold.
  const std::string variable(machine.platform().home_variable);
  snapshot.machine.variables.all.erase(variable);
  Snapshot read = read_snapshot(write_snapshot(snapshot, {}));
  if (machine.variables.all.contains(variable)) {
    read.machine.variables.all[variable] = machine.variables.get(variable);
  }
  read.machine.observed = read.observations.front();
  const Report again = diagnose(read.machine, target, request, all_rules()).report;
  // Only a GPU's UUID is masked.
  if (!has_text(to_json(report), "GPU-")) CHECK(to_text(again) == to_text(report));
  CHECK(codes_in(again, Severity::note) == codes_in(report, Severity::note));
}

Status World::status_when_fixed() const {
  Machine after = simulate(result().change, machine());
  if (!after.observed.driver_works()) after.observed = {};
  return diagnose(after, target, {.level = Level::files, .warns_for_ordinary_programs = true},
                  all_rules())
      .report.status;
}

void World::expect_cured(const std::string& expected) const {
  INFO(text_report());
  CHECK(codes() == expected);
  CHECK(status_when_fixed() == Status::pass);
}

}  // namespace cuload::testing
