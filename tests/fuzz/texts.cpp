#include "machine/hardware.hpp"
#include "machine/python.hpp"
#include "plan/render.hpp"
#include "readers.hpp"
#include "snapshot/masking.hpp"
#include "snapshot/prune.hpp"
#include "sources/logs/text_verdict.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"
#include "targets/all_copies.hpp"
#include "targets/packages/framework_target.hpp"
#include "targets/packages/requirements.hpp"

namespace cuload::testing {
namespace {

using namespace impl;

/// One that lives in memory, and on which each of these files holds the same bytes.
Machine machine_with(std::string_view paths, std::string_view bytes,
                     const Platform& platform = linux_platform) {
  const auto cache = std::make_shared<FileCache>();
  for (const std::string& file : words(paths)) {
    cache->nodes[file] = {.kind = NodeKind::file, .size = bytes.size()};
    cache->contents[file] = bytes;
    for (std::string path = file; path != parent_of(path); path = parent_of(path)) {
      if (path != file && cache->nodes.contains(path)) break;
      if (path != file) cache->nodes[path] = {.kind = NodeKind::folder};
      cache->folders[parent_of(path)].push_back(file_name(path));
    }
  }
  cache->nodes["C:/"] = {.kind = NodeKind::folder};
  return {cache, {{"HOME", "/home/u"}}, platform};
}

void prune_each_file(const Machine& machine) {
  for (const auto& [path, contents] : machine.files.cache().contents) {
    std::ignore = relevant_lines(machine.files.cache(), path, contents);
  }
}

}  // namespace

bool read_as_packages(std::string_view bytes) {
  Machine machine = machine_with(
      "/v/pyvenv.cfg /v/bin/python /v/conda-meta/cudnn-9.1-h0.json "
      "/var/lib/dpkg/info/libcudnn9.list /etc/os-release "
      "/v/lib/python3.11/site-packages/torch-2.99.dist-info/RECORD "
      "/v/lib/python3.11/site-packages/torch-2.99.dist-info/METADATA "
      "/v/lib/python3.11/site-packages/torch-2.99.dist-info/INSTALLER "
      "/v/lib/python3.11/site-packages/torch/version.py "
      "/v/lib/python3.11/site-packages/paddle/version/__init__.py "
      "/v/lib/python3.11/site-packages/cuda_toolkit-13.0.dist-info/METADATA "
      "/v/lib/libcudnn.so.9 /p/shims/python /p/version /.python-version",
      bytes);
  machine.variables.all["VIRTUAL_ENV"] = "/v";
  const std::vector<Package> wheels = wheels_in(machine, active_sites(machine).at(0));
  size_t found = 0;
  for (const Target& target : framework_targets(machine)) found += target.cuda.known() ? 1U : 0U;
  for (const auto& packages : {wheels, conda_packages_in(machine, "/v"), nvidia_debs(machine)}) {
    must_hold(!packages.empty(), "a package is listed whatever its record holds");
    for (const Package& package : packages) {
      for (const std::string& path : libraries_of(machine, package)) {
        must_hold(is_absolute(path), "a package's files have whole paths");
        ++found;
      }
      found += nvidia_requirements(machine, package).size();
      std::ignore = is_overwritten(machine, package);
    }
  }
  std::ignore = std::tuple(owners_of(machine, "/v/lib/libcudnn.so.9"), system_manager(machine));
  machine.python = "/p/shims/python";
  must_hold(active_python(machine).starts_with("/p/"),
            "pyenv's settings choose among its own releases");
  prune_each_file(machine);
  return found > 0;
}

bool read_as_proc(std::string_view bytes) {
  const Machine machine = machine_with(
      "/proc/driver/nvidia/version /proc/driver/nvidia/gpus/0/information "
      "/proc/cpuinfo /proc/self/mounts "
      "/proc/1/cgroup /proc/sys/kernel/osrelease /proc/device-tree/compatible "
      "/sys/module/nvidia/version "
      "/sys/bus/pci/devices/0/vendor /sys/bus/pci/devices/0/class /etc/group /etc/ld.so.conf",
      bytes);
  std::ignore = std::tuple(read_pci_bus(machine), is_wsl(machine), is_jetson(machine),
                           is_container(machine), missing_for_x86_level(machine, 4),
                           group_name(machine, 44), configured_folders(machine));
  must_hold(is_inside("/a b/c", mount_holding(machine, "/a b/c").folder), "a mount holds its path");
  const std::string uuid = kernel_gpus(machine).at(0).uuid;
  for (const size_t index :
       select_devices(bytes, {uuid, "GPU-1"}).value_or(std::vector<size_t>{})) {
    must_hold(index < 2, "only GPUs that are there are selected");
  }
  const Version module = kernel_module_version(machine);
  must_hold(!module.known() || Version::parse(module.str()) == module,
            "a version is read as it is written");
  prune_each_file(machine);
  return module.known() || !uuid.empty();
}

bool read_as_search_path(std::string_view bytes) {
  const std::string value(bytes.substr(0, bytes.find('\0')));
  bool leads_there = false;
  for (const Platform* platform : {&linux_platform, &windows_platform}) {
    Machine machine = machine_with(
        "/home/u/cuda/lib/libcudnn.so.9 /opt/cuda/lib64/libcudnn.so.9 C:/cuda/bin/cudnn64_9.dll",
        "", *platform);
    const std::string variable = machine.path_variable();
    if (machine.is_windows()) machine.files.working_folder = "C:/";
    for (const char* name : {variable.c_str(), "CUDA_HOME", "LIBRARY_PATH", "PYTHONPATH"}) {
      machine.variables.all[name] = value;
    }
    try {
      for (const SearchFolder& place :
           trusted_run_path(machine, value, OriginKind::runpath, "/opt/app")) {
        must_hold(is_absolute(place.folder), "a place has a whole path");
      }
      leads_there = any_where(find_all_copies(machine, {}, find_library("cudnn"), ""),
                              [&](const FoundCopy& each) {
                                return each.through != FoundThrough::ordinary;
                              }) ||
                    leads_there;
    } catch (const LimitError&) {
      return false;
    }
    for (const Shell shell : machine.is_windows()
                                 ? std::vector{Shell::powershell, Shell::cmd}
                                 : std::vector{Shell::bash, Shell::sh, Shell::fish}) {
      must_be_text(
          command_for(dropping(machine, variable, machine.files.absolute("/opt")), machine, shell));
      must_be_text(command_for(prepending(machine, {value}), machine, shell));
    }
  }
  std::ignore = Masking("/home/u", {"alice"})(value);
  return leads_there;
}

bool read_as_log(std::string_view bytes) {
  const LogReading reading = read_log(bytes);
  const LogVerdict verdict = judge_by_text(reading);
  for (const std::string& code : verdict.log.possible_causes) {
    must_hold(find_finding_kind(code) != nullptr, "a cause is a finding");
  }
  for (const LogVerdict::Fault& fault : verdict.faults) {
    must_hold(!fault.causes.empty() && fault.causes.size() <= 3, "a fault has one to three causes");
    must_hold(!fault.line.empty() || !has_text(fault.causes.front().finding.code, "library-not"),
              "versions alone show no file to be missing");
  }
  must_be_text(render_markdown(verdict));
  must_be_text(render_json(verdict));
  must_be_text(render_text(verdict, {}, {}, false));
  return !reading.errors.empty() || !verdict.faults.empty();
}

}  // namespace cuload::testing
