#include "diagnostics/fixes/driver_fixes.hpp"

#include "catalog/releases.hpp"
#include "diagnostics/fixes/place_fixes.hpp"
#include "machine/hardware.hpp"
#include "search/inspect.hpp"
#include "search/release.hpp"
#include "support/paths.hpp"
#include "targets/all_copies.hpp"

namespace cuload::impl {

Plan install_driver_fix(const Machine& machine) {
  if (machine.is_windows()) {
    return root_plan(
        "Install the driver for this GPU from nvidia.com/drivers, then restart Windows.", {}, true);
  }
  if (needs_open_module(machine)) return open_module_fix(machine, {});
  const std::string distribution = distribution_of(machine);
  std::vector<Action> actions;
  if (distribution == "ubuntu") actions = {as_root("ubuntu-drivers install")};
  if (distribution == "debian") actions = system_install(machine, "nvidia-driver", "");
  return driver_change_fix(machine, "Install the distribution's NVIDIA driver", actions);
}

Plan newer_driver_fix(const Context& context, Version least) {
  const Machine& machine = context.machine;
  const bool is_assumed = machine.observed.assumed;
  const bool has_command = !is_assumed && least.known() && distribution_of(machine) == "ubuntu";
  // Windows has one kind of driver. On Linux, an upgrade keeps the kind that is running.
  const bool is_open = !machine.is_windows() && !is_wsl(machine) &&
                       (needs_open_module(machine) || runs_open_module(machine) == true);
  const std::string task = text("Upgrade the driver{}{}{}", is_assumed ? " on the host" : "",
                                least.known() ? text(" to {} or newer", least.str()) : "",
                                is_open ? ", with the open kernel module" : "");
  if (is_assumed) return root_plan(task + ".", {}, true);
  return driver_change_fix(
      machine, task,
      system_install(
          machine,
          has_command ? text("nvidia-driver-{}{}", least.major, is_open ? "-open" : "") : "", ""));
}

Plan open_module_fix(const Machine& machine, Version driver) {
  const std::string summary = "Install NVIDIA's driver with the open kernel module";
  const int branch = std::max(driver.major, least_driver_for({13}).major);
  if (distribution_of(machine) == "ubuntu") {
    return driver_change_fix(machine, summary,
                             system_install(machine, text("nvidia-driver-{}-open", branch), ""));
  }
  return driver_change_fix(machine, summary + ", which is nvidia-open in NVIDIA's repository");
}

Plans mismatch_fixes(const Machine& machine, Version library) {
  if (machine.is_windows()) {
    return {advice("Restart Windows. If that does not help, install NVIDIA's driver afresh.")};
  }
  const Version running = kernel_module_version(machine);
  const std::string module = running.known() ? running.str() : "that is running";
  if (const std::string how = place_says(machine, &PlaceKind::if_mismatched); !how.empty()) {
    return {advice(replace_all(how, "{}", module))};
  }

  if (restart_loads_same_module(machine, library)) {
    return {
        kernel_fix(machine,
                   text("The module on disk is {0} too, so starting again changes nothing. Install "
                        "the libraries of driver {0} in place of these",
                        module)),
        kernel_fix(machine, "Remove both drivers, then install one with its kernel module")};
  }
  if (is_closed_to_user(machine) || is_container(machine)) {
    return {kernel_fix(machine, "Load the module of the installed driver")};
  }
  return {root_plan("Reboot, so that the kernel loads the module of the installed driver.",
                    {as_root("reboot")}),
          advice("If it is the same after a reboot, two drivers are installed in part: remove "
                 "both, then install one.")};
}

std::string installed_driver(const Context& context) {
  for (const FoundCopy& copy :
       find_all_copies(context.machine, context.target, &driver_library(), "")) {
    if (library_fault(context.machine, copy.path) || is_compat_driver(context.machine, copy.path)) {
      continue;
    }
    const auto fault =
        release_fault(context.machine, copy.path, file_name(copy.path), {&driver_library()}, {});
    if (!fault || fault->kind == FaultKind::kernel_mismatch) {
      return context.machine.files.real_path(copy.path);
    }
  }
  return {};
}

bool has_driver_from_windows(const Context& context) {
  const Files& files = context.machine.files;
  return files.exists("/dev/dxg") && (files.exists(path_in(wsl_driver_folder, "libcuda.so.1")) ||
                                      !installed_driver(context).empty());
}

}  // namespace cuload::impl
