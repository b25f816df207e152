#include "sources/logs/described_machine.hpp"

#include "catalog/gpu_names.hpp"
#include "catalog/log_messages.hpp"
#include "catalog/published_builds.hpp"
#include "catalog/releases.hpp"
#include "sources/assumed_gpu.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"
#include "targets/packages/framework_target.hpp"

namespace cuload::impl {
namespace {

const LoggedPackage* package_of(const LoggedMachine& logged, const Framework& framework) {
  const auto among = [&](std::string_view names) {
    return first_where(logged.packages,
                       [&](const LoggedPackage& each) { return fits_any(each.name, names); });
  };
  const LoggedPackage* gpu_build = among(framework.gpu_packages);
  return gpu_build != nullptr ? gpu_build : among(framework.cpu_packages);
}

void put_hardware(const LogReading& reading, Machine& machine) {
  const LoggedMachine& logged = reading.machine;
  Observations& observed = machine.observed;
  observed.init_status = 0;
  observed.driver_version = logged.driver;
  observed.driver_cuda =
      logged.driver_cuda.known() ? logged.driver_cuda : reading.version_of(logs::driver_cuda_label);
  const Version capability = reading.version_of(logs::capability_label);
  for (const std::string& name : logged.gpus.empty() ? Strings{"not named"} : logged.gpus) {
    observed.devices.push_back(
        {static_cast<int>(observed.devices.size()),
         name,
         capability.known() ? capability : capability_named(name).value_or(Version{}),
         0,
         {}});
  }
  if (const auto& value = logged.visible_devices; value && (value->empty() || *value == "-1")) {
    machine.variables.set("CUDA_VISIBLE_DEVICES", *value);
    observed.devices.clear();
  }
  const std::string name = driver_file_name(machine.platform());
  assume_library(
      machine,
      path_in(machine.is_windows() ? machine.host.windows.system_folder : "/usr/lib", name), name);
}

void list_packages(const LogReading& reading, Machine& machine) {
  const LoggedMachine& logged = reading.machine;
  const std::string site = text("{}/lib/python{}/site-packages", machine.is_windows() ? "C:" : "",
                                Version{logged.python.major, logged.python.minor}.str());
  machine.files.assume_folder(site, {});
  machine.variables.set("PYTHONPATH", site);
  for (const LoggedPackage& package : logged.packages) {
    const Framework* framework = find_framework(package.name);
    const bool is_torch_for_cpu =
        package.name == "torch" && logged.torch_cuda && !logged.torch_cuda->known();
    machine.packages.add(
        {.manager = package.by_conda ? Installer::conda : Installer::pip,
         .name = package.name,
         .version = package.version,
         .home = site,
         .listed = Listing{framework != nullptr ? stated_cuda(reading, framework) : Version{},
                           is_torch_for_cpu}});
  }
}

std::vector<Target> described_targets(const LogReading& reading, const Machine& machine) {
  std::vector<Target> targets = framework_targets(machine);
  const Framework* named = reading.errors.empty() ? nullptr : reading.errors.front().framework;
  const auto is_named = [&](const Target& each) {
    return named != nullptr && each.package().framework->name == named->name;
  };
  const bool has_named = any_where(targets, is_named);
  const bool any_has_cuda =
      any_where(targets, [](const Target& each) { return each.package().has_cuda; });
  std::erase_if(targets, [&](const Target& each) {
    const LoggedPackage* package = package_of(reading.machine, *each.package().framework);
    return package == nullptr || fits_any(package->version, logs::other_makers_builds) ||
           (has_named ? !is_named(each) : any_has_cuda && !each.package().has_cuda);
  });
  if (targets.empty()) {
    targets = {{StatedNeeds{true}, reading.version_of(logs::runtime_version_label)}};
  }
  return targets;
}

}  // namespace

Version stated_cuda(const LogReading& reading, const Framework* framework) {
  const LoggedMachine& logged = reading.machine;
  if (framework == nullptr || framework->name == "paddle") {
    if (const Version cuda = reading.version_of(logs::runtime_version_label); cuda.known()) {
      return cuda;
    }
  }
  if (framework == nullptr) framework = find_framework("torch");
  if (framework->name == "torch" && logged.torch_cuda) return *logged.torch_cuda;
  const LoggedPackage* package = package_of(logged, *framework);
  if (package == nullptr) return {};
  if (const auto flavour = decode_flavour(package->version)) return flavour->cuda;
  // PyTorch from PyPI pins the runtime's wheel. A second one would be another package's.
  std::vector<Version> runtimes;
  for (const LoggedPackage& each : logged.packages) {
    if (each.name.starts_with("nvidia-cuda-runtime")) {
      runtimes.push_back(leading_version(each.version));
    }
  }
  return framework->name == "torch" && runtimes.size() == 1
             ? Version{runtimes.front().major, runtimes.front().minor}
             : Version{};
}

Subjects described_subjects(const LogReading& reading) {
  const Platform* platform = reading.machine.platform;
  Machine machine(std::make_shared<FileCache>(), {},
                  platform != nullptr ? *platform : linux_platform);
  machine.host.cpu = &cpus[0];
  machine.known = static_cast<Facts>(static_cast<unsigned>(Facts::packages) |
                                     static_cast<unsigned>(Facts::hardware));
  put_hardware(reading, machine);
  list_packages(reading, machine);

  Subjects subjects{machine, {.level = Level::files}};
  for (const Target& target : described_targets(reading, machine)) {
    subjects.scenarios.push_back({machine, target});
  }
  return subjects;
}

}  // namespace cuload::impl
