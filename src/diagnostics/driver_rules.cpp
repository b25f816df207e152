#include "diagnostics/driver_rules.hpp"

#include "catalog/releases.hpp"
#include "catalog/statuses.hpp"
#include "machine/hardware.hpp"
#include "machine/packages.hpp"
#include "machine/patterns.hpp"
#include "search/glibc.hpp"
#include "search/inspect.hpp"
#include "search/release.hpp"
#include "search/survey.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

constexpr std::string_view ptx_compiler = "libnvidia-ptxjitcompiler.so.1";

int init_status(const Machine& machine) { return machine.observed.init_status; }

/// The driver has shown that it reaches a GPU, whatever the kernel's files say: sandboxes hide
/// them.
bool driver_reaches_gpu(const Machine& machine) {
  const Observations& observed = machine.observed;
  const int status = init_status(machine);
  const bool got_stuck = any_where(observed.failures, [](const StepFailure& each) {
    return each.call == "cuInit" && each.kind != FailureKind::status &&
           each.kind != FailureKind::missing_function;
  });
  const bool spoke_of_gpu = status == driver_status::system_not_ready ||
                            status == driver_status::mismatch ||
                            status == driver_status::compat_unsupported;
  return status == 0 || spoke_of_gpu || got_stuck || !observed.installed_uuids.empty();
}

/// The path of a real driver library, wherever it lies, or "".
std::string installed_driver(const Inquiry& inquiry) {
  for (const Sighting& copy : survey(inquiry.machine, inquiry.target, &driver_library(), "")) {
    if (library_fault(inquiry.machine, copy.path) || is_compat_driver(inquiry.machine, copy.path))
      continue;
    const auto fault =
        release_fault(inquiry.machine, copy.path, file_name(copy.path), {&driver_library()}, {});
    if (!fault || fault->kind == FaultKind::kernel_mismatch)
      return inquiry.machine.real_path(copy.path);
  }
  return {};
}

Fix install_driver_fix(const Machine& machine) {
  if (is_container(machine))
    return advice("Install NVIDIA's driver on the host; a container cannot bring its own.");
  const std::string distribution = distribution_of(machine);
  const std::string command = distribution == "ubuntu"   ? "sudo ubuntu-drivers install"
                              : distribution == "debian" ? "sudo apt-get install nvidia-driver"
                                                         : "";
  return root_fix("Install your distribution's NVIDIA driver, then reboot.", command, true);
}

Finding container_without_gpu(std::string evidence) {
  return make_finding("container-without-gpu",
                      "The host has an NVIDIA GPU, but this container was started without it.",
                      {std::move(evidence)},
                      {advice("Start the container with --gpus all (Docker), --device "
                              "nvidia.com/gpu=all (Podman) or --nv (Apptainer). "
                              "In Kubernetes, request nvidia.com/gpu.")});
}

std::optional<Finding> unreachable_under_wsl(const Inquiry& inquiry) {
  const Machine& machine = inquiry.machine;
  const bool has_device = machine.exists("/dev/dxg");
  if (has_device && (machine.exists(path_in(wsl_driver_folder, "libcuda.so.1")) ||
                     !installed_driver(inquiry).empty()))
    return std::nullopt;
  if (is_container(machine))
    return container_without_gpu("it runs under WSL, and has no driver from Windows");
  return make_finding("driver-not-installed",
                      "Windows passes no NVIDIA driver on to this WSL distribution.",
                      {has_device ? text("there is no libcuda.so.1 in {}", wsl_driver_folder)
                                  : "there is no /dev/dxg, as under WSL 1"},
                      {advice("Install NVIDIA's driver in Windows, use WSL 2, and run wsl "
                              "--shutdown. Do not install a Linux driver here.")});
}

Finding module_not_loaded(const Machine& machine, const PciGpu& gpu, const std::string& library) {
  Finding finding =
      make_finding("kernel-module-not-loaded",
                   "The NVIDIA driver is installed, but its kernel module is not loaded.",
                   {text("{} is there, and /sys/module/nvidia is not", library)});
  if (!gpu.driver.empty() && gpu.driver != "nvidia") {
    finding.evidence.push_back(text("the GPU at {} is held by {}", gpu.address, gpu.driver));
    finding.fixes.push_back(advice(text(
        "Release the GPU from {}, which keeps it for a virtual machine, and reboot.", gpu.driver)));
    return finding;
  }
  if (has_secure_boot(machine)) {
    finding.evidence.emplace_back(
        "Secure Boot is on, and refuses a module whose signing key is not enrolled");
    const std::string key = distribution_of(machine) == "ubuntu"
                                ? "/var/lib/shim-signed/mok/MOK.der"
                                : "/var/lib/dkms/mok.pub";
    finding.fixes.push_back(root_fix("Enrol the module's signing key, then reboot and confirm it.",
                                     "sudo mokutil --import " + key));
  }
  finding.fixes.push_back(root_fix("Load the module.", "sudo modprobe nvidia"));
  finding.fixes.push_back(root_fix("After a kernel upgrade, build it for the running kernel first.",
                                   "sudo dkms autoinstall && sudo modprobe nvidia"));
  return finding;
}

Finding no_module(const Inquiry& inquiry, const PciBus& bus) {
  const Machine& machine = inquiry.machine;
  const std::string library = installed_driver(inquiry);
  if (const PciGpu* held =
          first_where(bus.gpus, [](const PciGpu& gpu) { return gpu.driver == "nouveau"; })) {
    Fix block = root_fix(
        "Block nouveau, then reboot.",
        text(
            "echo 'blacklist nouveau' | sudo tee /etc/modprobe.d/blacklist-nouveau.conf && sudo {}",
            system_manager(machine) == Manager::apt ? "update-initramfs -u" : "dracut --force"));
    return make_finding("nouveau-loaded",
                        "The nouveau driver holds the GPU, and CUDA works only with NVIDIA's own.",
                        {text("the GPU at {} is bound to nouveau", held->address)},
                        {library.empty() ? install_driver_fix(machine) : block});
  }
  if (!library.empty()) return module_not_loaded(machine, bus.gpus.front(), library);
  return make_finding("driver-not-installed",
                      "There is an NVIDIA GPU, but no NVIDIA driver is installed.",
                      {text("the GPU is at {}; there is no kernel module and no libcuda.so.1",
                            bus.gpus.front().address)},
                      {install_driver_fix(machine)});
}

std::optional<Diagnosis> closed_nodes(const Inquiry& inquiry) {
  const Machine& machine = inquiry.machine;
  const auto is_closed = [&](const std::string& node) {
    return machine.exists(node) && !machine.allows(node, Access::read_write);
  };
  Strings closed;
  const Strings nodes = gpu_nodes(machine);
  if (!any_where(nodes, [&](const std::string& node) { return !is_closed(node); })) closed = nodes;
  for (const char* node : {"/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/dxg"}) {
    if (is_closed(node)) closed.emplace_back(node);
  }
  if (closed.empty() || machine.observed.driver_works()) return std::nullopt;

  const Node& node = machine.entry(closed.front()).node;
  const std::string group = group_name(machine, node.group);
  Fix fix = advice(
      "Ask the machine's administrator for access to the GPU; the driver's NVreg_DeviceFileMode "
      "sets it.");
  if (node.group != 0 && (node.mode & 060) == 060 &&
      !contains(machine.identity.groups, node.group)) {
    fix = is_container(machine)
              ? advice(text("Start the container with --group-add {}.", node.group))
              : root_fix(text("Join the group {}, then log in again.", group),
                         text("sudo usermod -aG {} \"$USER\"", quote(inquiry.shell, group)));
  }
  return Diagnosis{make_finding(
      "device-permission-denied", text("This user may not open {}.", prose_list(closed)),
      {text("{} has mode {:o} and belongs to the group {}", closed.front(), node.mode, group)},
      {fix})};
}

std::optional<Diagnosis> no_uvm(const Inquiry& inquiry) {
  const Machine& machine = inquiry.machine;
  const bool has_node = machine.exists("/dev/nvidia-uvm");
  if (init_status(machine) != driver_status::unknown || !kernel_module_version(machine).known())
    return std::nullopt;
  if (has_node && !machine.allows("/dev/nvidia-uvm", Access::read_write)) return std::nullopt;
  Fix fix = has_node ? root_fix("Reload the module, which is often stuck after a suspend.",
                                "sudo rmmod nvidia_uvm && sudo modprobe nvidia_uvm")
                     : root_fix("Load the module and make its device node.",
                                "sudo nvidia-modprobe -u -c=0");
  if (is_container(machine))
    fix = advice(text("On the host, run {}; then restart the container.", fix.command));
  return Diagnosis{make_finding(
      "uvm-unavailable",
      has_node ? "The driver cannot start, most likely because its nvidia-uvm module is stuck."
               : "/dev/nvidia-uvm is missing. CUDA needs it, although nvidia-smi does not.",
      {"cuInit returned " + describe_status("cuda", driver_status::unknown)}, {fix})};
}

std::optional<Diagnosis> no_fabric_manager(const Inquiry& inquiry) {
  if (init_status(inquiry.machine) != driver_status::system_not_ready) return std::nullopt;
  Strings evidence{"cuInit returned " + describe_status("cuda", driver_status::system_not_ready)};
  if (read_pci_bus(inquiry.machine).has_nvswitch)
    evidence.emplace_back("the GPUs are joined by NVSwitch");
  const Version version = driver_version(inquiry);
  return Diagnosis{make_finding(
      "fabric-manager-not-running",
      "The GPUs are waiting for NVIDIA's Fabric Manager, which is not running.", evidence,
      {root_fix("Start it, on the host.", "sudo systemctl enable --now nvidia-fabricmanager"),
       advice(text("If it is missing or will not start, install nvidia-fabricmanager in exactly "
                   "the driver's version{}{}.",
                   version.known() ? ", " : "", version.str()))})};
}

/// A forward-compatibility driver that is installed, allowed here, and new enough.
Cure through_compat_driver(const Inquiry& inquiry, Version cuda) {
  const Machine& machine = inquiry.machine;
  for (const std::string_view pattern : compat_driver_folders) {
    for (const std::string& folder : folders_matching(machine, pattern)) {
      Cure cure = prepending({folder});
      const Machine changed = cured(machine, cure);
      const Outcome after = resolve(changed, inquiry.target);
      const Resolved* driver = after.find(driver_library());
      if (driver == nullptr || after.problem_about("cuda") != nullptr ||
          kernel_gpus(machine).empty())
        continue;
      cure.summary =
          text("Use the forward-compatibility driver in {}, which data-centre GPUs allow.", folder);
      if (driver_runs(cuda_of_driver(version_of(changed, driver->path)), cuda)) return cure;
    }
  }
  return {};
}

std::optional<Diagnosis> driver_too_old(const Inquiry& inquiry) {
  const Version supported = driver_cuda(inquiry);
  const Version cuda = inquiry.outcome.cuda;
  if (!supported.known() || !cuda.known() || driver_runs(supported, cuda)) return std::nullopt;
  const Version least = least_driver_for(cuda);
  const Version version = driver_version(inquiry);
  Diagnosis diagnosis{
      make_finding("driver-too-old",
                   text("CUDA {} needs {}, but this driver{}{} supports CUDA {} at most.",
                        cuda.major >= 11 ? Version{cuda.major}.str() : cuda.str(),
                        least.known() ? text("driver {} or newer", least.str()) : "a newer driver",
                        version.known() ? ", " + version.str() : "", version.known() ? "," : "",
                        supported.str())),
      through_compat_driver(inquiry, cuda)};
  std::vector<Fix>& fixes = diagnosis.finding.fixes;
  if (!diagnosis.cure.empty())
    fixes.push_back(cure_fix(inquiry.shell, inquiry.machine, diagnosis.cure));
  fixes.push_back(
      {text("Use a build of the program for CUDA {}, which this driver runs.", supported.major), "",
       false, true, ""});
  fixes.push_back(newer_driver_fix(inquiry, least));
  diagnosis.finding.library = driver_library().name;
  return diagnosis;
}

std::optional<Diagnosis> no_ptx_compiler(const Inquiry& inquiry) {
  const Machine& machine = inquiry.machine;
  const Resolved* driver = inquiry.outcome.find(driver_library());
  // Only a Linux driver, which has its version in its name, keeps the compiler in this file.
  if (driver == nullptr || driver->files.empty() || !version_of(machine, driver->path).known())
    return std::nullopt;
  const std::string name(ptx_compiler);
  if (machine.exists(path_in(parent_of(machine.real_path(driver->path)), name)) ||
      GlibcProcess(machine).find(name, {}).found())
    return std::nullopt;
  return Diagnosis{make_finding(
      "driver-incomplete",
      text("The driver's {} is missing, so code that comes as PTX cannot run.", name), {},
      {advice(text("Install the compute libraries of driver {} in full.",
                   driver_version(inquiry).str()))},
      Severity::warning)};
}

}  // namespace

Version driver_version(const Inquiry& inquiry) {
  const Resolved* driver = inquiry.outcome.find(driver_library());
  const bool usable = driver != nullptr && !driver->files.empty();
  for (const Version version :
       {usable ? version_of(inquiry.machine, driver->path) : Version{},
        inquiry.machine.observed.driver_version, kernel_module_version(inquiry.machine)}) {
    if (version.known()) return version;
  }
  return {};
}

Version driver_cuda(const Inquiry& inquiry) {
  const Resolved* driver = inquiry.outcome.find(driver_library());
  const Observations& observed = inquiry.machine.observed;
  // What a driver that is about to be replaced says of itself does not count.
  const bool answered = driver != nullptr && !driver->files.empty() && observed.driver_cuda.known();
  return answered ? observed.driver_cuda : cuda_of_driver(driver_version(inquiry));
}

std::optional<Finding> unreachable_gpu(const Inquiry& inquiry) {
  const Machine& machine = inquiry.machine;
  if (driver_reaches_gpu(machine) || is_jetson(machine)) return std::nullopt;
  if (is_wsl(machine)) return unreachable_under_wsl(inquiry);

  const PciBus bus = read_pci_bus(machine);
  const bool has_module = kernel_module_version(machine).known();
  const bool has_nodes = !gpu_nodes(machine).empty();
  if (bus.gpus.empty() && kernel_gpus(machine).empty() &&
      !(has_nodes && (has_module || !bus.readable))) {
    return make_finding(
        "no-gpu", "This machine has no NVIDIA GPU.",
        {bus.readable ? "there is none on the PCI bus"
                      : "the PCI bus cannot be seen from here, and there is no /dev/nvidia0"},
        {advice("Use a machine that has one. In a cloud or under a scheduler, ask for a GPU "
                "instance or node."),
         advice("To check only the libraries, as in an image build, run run_check --gpus 0.")});
  }
  if (!has_module && !bus.gpus.empty() &&
      !any_where(bus.gpus, [](const PciGpu& gpu) { return gpu.driver == "nvidia"; }))
    return no_module(inquiry, bus);
  if (is_container(machine) && !has_nodes)
    return container_without_gpu(
        "the host's kernel module is loaded, and there is no /dev/nvidia0 here");
  return std::nullopt;
}

Finding missing_driver_library(const Inquiry& inquiry, const Fault& fault) {
  const Machine& machine = inquiry.machine;
  Strings evidence{fault.sentence()};
  if (is_container(machine)) {
    const std::string capabilities = machine.variable("NVIDIA_DRIVER_CAPABILITIES");
    if (!capabilities.empty())
      evidence.push_back(text("NVIDIA_DRIVER_CAPABILITIES is '{}'", capabilities));
    return make_finding("container-missing-compute",
                        "This container has the GPU, but was not given the driver's CUDA library.",
                        evidence,
                        {advice("Start it through NVIDIA's container runtime, with -e "
                                "NVIDIA_DRIVER_CAPABILITIES=compute,utility. "
                                "Setting that inside the container does nothing.")});
  }
  const Version module = kernel_module_version(machine);
  const std::string distribution = distribution_of(machine);
  const std::string command = distribution == "ubuntu" && module.known()
                                  ? text("sudo apt-get install libnvidia-compute-{}", module.major)
                              : distribution == "debian" ? "sudo apt-get install libcuda1"
                                                         : "";
  return make_finding(
      "driver-incomplete",
      "NVIDIA's kernel module is loaded, but the driver's libcuda.so.1 is not installed.", evidence,
      {root_fix(text("Install the compute libraries of driver {}.",
                     module.known() ? module.str() : "that is running"),
                command, true)});
}

Diagnoses diagnose_driver(const Inquiry& inquiry, bool gpu_too_old) {
  Diagnoses diagnoses;
  for (const auto rule :
       {closed_nodes, no_uvm, no_fabric_manager, driver_too_old, no_ptx_compiler}) {
    if (rule == driver_too_old && gpu_too_old) continue;
    if (auto diagnosis = rule(inquiry)) diagnoses.push_back(std::move(*diagnosis));
  }
  return diagnoses;
}

Fix newer_driver_fix(const Inquiry& inquiry, Version least) {
  const Machine& machine = inquiry.machine;
  const std::string_view where = is_wsl(machine)         ? " in Windows"
                                 : is_container(machine) ? " on the host"
                                                         : "";
  const bool has_command = where.empty() && least.known() && distribution_of(machine) == "ubuntu";
  return root_fix(text("Upgrade the driver{}{}, then reboot.", where,
                       least.known() ? text(" to {} or newer", least.str()) : ""),
                  has_command ? text("sudo apt-get install nvidia-driver-{}", least.major) : "",
                  true);
}

}  // namespace cuload::impl
