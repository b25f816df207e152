// Whether a host's container engine can give its containers the GPU.
#include "diagnostics/rules/rule.hpp"
#include "machine/hardware.hpp"
#include "machine/packages.hpp"
#include "machine/patterns.hpp"
#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

/// The first release that passes on all of WSL's driver since 555.
constexpr Version least_toolkit_on_wsl{1, 14, 4};

bool has_system_program(const Machine& machine, std::string_view name) {
  return !first_file_matching(machine, text("usr/bin/{0} usr/sbin/{0} usr/local/bin/{0}", name),
                              "/")
              .empty();
}

/// Returns the file of the Container Device Interface (CDI) that describes NVIDIA's GPUs.
std::string cdi_file(const Machine& machine) {
  return first_file_matching(machine, "run/cdi/*nvidia* etc/cdi/*nvidia*", "/");
}

/// Returns a driver library that the file tells the engine to mount, and that is gone.
std::string stale_mount(const Machine& machine, const std::string& cdi) {
  for (const std::string& word : words(machine.files.contents(cdi), " \t\r\n\",")) {
    if (fits_pattern(word, "/*/libcuda.so.*") && !has_text(word, ":") &&
        !machine.files.exists(word)) {
      return word;
    }
  }
  return {};
}

Plan toolkit_fix(const Machine& machine, const std::string& summary,
                 const std::vector<Action>& then) {
  std::vector<Action> actions =
      system_install(machine, "nvidia-container-toolkit", "nvidia-container-toolkit");
  if (!actions.empty()) append(actions, then);
  return root_plan(summary + " from NVIDIA's package repository.", actions, true);
}

std::optional<Diagnosis> toolkit_fault(const Machine& machine) {
  const bool has_docker = has_system_program(machine, "dockerd");
  if (!has_docker && !has_system_program(machine, "podman")) return std::nullopt;
  const char* engine = has_docker ? "Docker" : "Podman";
  const std::string cdi = cdi_file(machine);
  const std::vector<Action> write_cdi{Run{
      {"nvidia-ctk", "cdi", "generate", "--output=" + (cdi.empty() ? "/etc/cdi/nvidia.yaml" : cdi)},
      true}};
  const std::vector<Action> configure =
      has_docker ? std::vector<Action>{as_root("nvidia-ctk runtime configure --runtime=docker"),
                                       as_root("systemctl restart docker")}
                 : write_cdi;
  const auto fault = [&](std::string_view why, Plan fix) {
    return make_diagnosis("container-runtime-missing",
                          text("{} cannot give its containers the GPU: {}.", engine, why), {},
                          {std::move(fix)});
  };

  // Docker's --gpus needs only the hook. Podman needs CDI, or the older file of hooks.
  const bool has_hook =
      has_system_program(machine, "nvidia-container-runtime-hook") &&
      (has_docker ||
       !first_file_matching(machine, "usr/share/containers/oci/hooks.d/*nvidia*", "/").empty());
  if (!has_hook && cdi.empty()) {
    return has_system_program(machine, "nvidia-ctk") && !has_docker
               ? fault("no CDI file describes it", root_plan("Write one.", write_cdi))
               : fault("the NVIDIA Container Toolkit is not installed",
                       toolkit_fix(machine, "Install it", configure));
  }
  if (const std::string gone = has_hook ? "" : stale_mount(machine, cdi); !gone.empty()) {
    return fault(text("{} is of another driver, and names {}", cdi, gone),
                 root_plan("Write it again.", write_cdi));
  }
  const std::string library = machine.files.real_path(first_file_matching(
      machine, "usr/lib/{triplet}/libnvidia-container.so.1 usr/lib64/libnvidia-container.so.1",
      "/"));
  const auto version =
      Version::parse(replace_all(file_name(library), "libnvidia-container.so.", ""));
  if (is_wsl(machine) && version && version->minor >= 0 && *version < least_toolkit_on_wsl) {
    return fault(text("the NVIDIA Container Toolkit is {}, and WSL's driver needs {} since 555",
                      version->str(), least_toolkit_on_wsl.str()),
                 toolkit_fix(machine, "Upgrade it", configure));
  }
  return std::nullopt;
}

}  // namespace

Diagnoses container_host(const Context& context) {
  const Machine& machine = context.machine;
  if (context.target.gpus == 0 && !context.request.for_containers) return {};
  const bool has_driver = kernel_module_version(machine).known() || is_wsl(machine);
  if (!has_driver || machine.observed.assumed || is_container(machine)) return {};
  std::optional<Diagnosis> finding =
      machine.files.if_recorded([&] { return toolkit_fault(machine); });
  if (!finding) return {};
  if (context.request.for_containers) return {std::move(*finding)};
  // A host with no CUDA of its own has its GPU for containers. Elsewhere they are beside the point.
  const bool serves_containers =
      std::holds_alternative<StatedNeeds>(context.target.subject) &&
      !any_where(context.found.libraries, [](const Resolved& each) {
        return each.need.library->role != Role::driver && !each.path.empty();
      });
  finding->severity = serves_containers ? Severity::warning : Severity::note;
  return {std::move(*finding)};
}

}  // namespace cuload::impl
