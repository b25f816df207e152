// Every rule. The table exists only while the sources are compiled, so that a program links no rule
// but those that it runs.
#pragma once

#include <array>

#include "diagnostics/rules/rule.hpp"

namespace cuload::impl {

inline constexpr Topic all_that_it_loads = Topic::package | Topic::libraries | Topic::gpu_code;
inline constexpr Topic gpu_and_driver =
    Topic::presence | Topic::driver | Topic::driver_version | Topic::devices | Topic::gpu_code;

/// Findings of one severity are reported in this order, so a root cause stands before its symptoms.
consteval auto rule_table() {
  return std::to_array<Rule>({
      {.check = RULE(no_cuda_on_macos),
       .about = Topic::machine,
       .explains = Topic::all,
       .reads = Facts::none,
       .only_on = &macos_platform},
      {.check = RULE(dead_folders), .about = Topic::machine},
      {.check = RULE(musl_system),
       .about = Topic::machine,
       .explains = Topic::libraries | Topic::driver | Topic::probe,
       .outranks = Topic::all,
       .only_on = &linux_platform},

      // A framework's own install.
      {.check = RULE(two_builds), .about = Topic::package, .reads = Facts::packages},
      {.check = RULE(cpu_only_build),
       .about = Topic::package,
       .explains = Topic::libraries,
       .reads = Facts::packages},
      {.check = RULE(cpu_build_by_choice),
       .about = Topic::package,
       .reads = Facts::packages,
       .judges = Judged::set_aside},
      {.check = RULE(no_core), .about = Topic::package},
      {.check = RULE(unmatched_packages), .about = Topic::package, .reads = Facts::packages},
      {.check = RULE(cudnn_conflict), .about = Topic::package, .reads = Facts::packages},
      {.check = RULE(other_numpy), .about = Topic::package},
      {.check = RULE(old_cpu), .about = Topic::package, .reads = Facts::hardware},
      {.check = RULE(no_code_in_build), .about = Topic::package, .reads = Facts::hardware},
      {.check = RULE(versions_disagree), .about = Topic::package, .reads = Facts::packages},

      // A host of containers.
      {.check = RULE(container_host),
       .about = Topic::machine,
       .only_on = &linux_platform,
       .is_in_hosts = false},
      {.check = RULE(refused_by_runtime),
       .about = Topic::driver_version,
       .reads = Facts::none,
       .is_in_hosts = false},

      // Why no driver could reach a GPU.
      {.check = RULE(no_gpu),
       .about = Topic::presence,
       .explains = gpu_and_driver,
       .reads = Facts::hardware},
      {.check = RULE(no_windows_driver),
       .about = Topic::presence,
       .explains = gpu_and_driver,
       .reads = Facts::hardware,
       .only_on = &windows_platform},
      {.check = RULE(nouveau_holds_gpu),
       .about = Topic::presence,
       .explains = gpu_and_driver,
       .reads = Facts::hardware,
       .only_on = &linux_platform},
      {.check = RULE(no_kernel_module),
       .about = Topic::presence,
       .explains = gpu_and_driver,
       .reads = Facts::hardware,
       .only_on = &linux_platform},
      {.check = RULE(wrong_kernel_module),
       .about = Topic::presence,
       .explains = gpu_and_driver,
       .reads = Facts::hardware,
       .only_on = &linux_platform},
      {.check = RULE(container_without_gpu),
       .about = Topic::presence,
       .explains = gpu_and_driver,
       .reads = Facts::hardware,
       .only_on = &linux_platform},
      {.check = RULE(no_wsl_driver),
       .about = Topic::presence,
       .explains = gpu_and_driver,
       .reads = Facts::hardware,
       .only_on = &linux_platform},

      // A driver and GPUs that are there.
      {.check = RULE(stub_on_path), .about = Topic::machine},
      {.check = RULE(closed_nodes), .about = Topic::driver},
      {.check = RULE(no_nodes), .about = Topic::driver, .only_on = &linux_platform},
      {.check = RULE(no_uvm), .about = Topic::driver, .only_on = &linux_platform},
      {.check = RULE(old_toolkit_on_wsl), .about = Topic::driver, .only_on = &linux_platform},
      {.check = RULE(no_fabric_manager), .about = Topic::driver, .reads = Facts::hardware},
      {.check = RULE(gpu_unknown_to_driver), .about = Topic::driver, .reads = Facts::hardware},
      {.check = RULE(gpu_too_old),
       .about = Topic::gpu_code,
       .outranks = Topic::driver_version,
       .reads = Facts::hardware},
      {.check = RULE(driver_too_old), .about = Topic::driver_version, .reads = Facts::hardware},
      {.check = RULE(no_ptx_compiler), .about = Topic::driver, .only_on = &linux_platform},
      {.check = RULE(missing_devices), .about = Topic::devices, .reads = Facts::hardware},
      {.check = RULE(no_gpu_code), .about = Topic::gpu_code},

      // The libraries.
      {.check = RULE(library_problems), .about = Topic::libraries},
      {.check = RULE(ordinary_programs), .about = Topic::libraries},
      {.check = RULE(older_than_headers), .about = Topic::libraries},
      {.check = RULE(overlapping_wheels), .about = Topic::libraries},
      {.check = RULE(known_bad_release), .about = Topic::libraries},
      {.check = RULE(newer_runtime), .about = Topic::machine, .reads = Facts::hardware},
      {.check = RULE(newer_than_known), .about = Topic::machine, .reads = Facts::hardware},

      // Any other package.
      {.check = RULE(overlapping_files),
       .about = Topic::package,
       .outranks = all_that_it_loads,
       .judges = Judged::extension},
      {.check = RULE(own_files_damaged),
       .about = Topic::package,
       .outranks = all_that_it_loads,
       .judges = Judged::extension},
      {.check = RULE(other_python),
       .about = Topic::package,
       .outranks = all_that_it_loads,
       .judges = Judged::extension},
      {.check = RULE(missing_requirement),
       .about = Topic::package,
       .outranks = all_that_it_loads,
       .judges = Judged::extension},
      {.check = RULE(other_framework),
       .about = Topic::package,
       .outranks = all_that_it_loads,
       .judges = Judged::extension},
      {.check = RULE(other_cuda),
       .about = Topic::package,
       .outranks = all_that_it_loads,
       .judges = Judged::extension},
      {.check = RULE(unmet_symbols),
       .about = Topic::package,
       .outranks = all_that_it_loads,
       .judges = Judged::extension},
      {.check = RULE(other_numpy), .about = Topic::package, .judges = Judged::extension},
      {.check = RULE(unreachable_libraries),
       .about = Topic::libraries,
       .outranks = all_that_it_loads,
       .judges = Judged::extension},
      {.check = RULE(no_kernels), .about = Topic::gpu_code, .judges = Judged::extension},
      {.check = RULE(broken_pins), .about = Topic::package, .judges = Judged::extension},
      {.check = RULE(unused_binaries), .about = Topic::package, .judges = Judged::extension},

      // Compilers.
      {.check = RULE(no_nvcc), .about = Topic::toolchain, .judges = Judged::build},
      {.check = RULE(unreadable_architecture), .about = Topic::toolchain, .judges = Judged::build},
      {.check = RULE(other_nvcc), .about = Topic::toolchain, .judges = Judged::build},
      {.check = RULE(no_host_compiler), .about = Topic::toolchain, .judges = Judged::build},
      {.check = RULE(other_host_compiler), .about = Topic::toolchain, .judges = Judged::build},
      {.check = RULE(no_studio_integration),
       .about = Topic::toolchain,
       .only_on = &windows_platform,
       .judges = Judged::build},
      {.check = RULE(incomplete_toolkit), .about = Topic::toolchain, .judges = Judged::build},
      {.check = RULE(no_python_headers), .about = Topic::toolchain, .judges = Judged::build},
      {.check = RULE(failed_build), .about = Topic::toolchain, .judges = Judged::build},
      {.check = RULE(jit_faults), .about = Topic::toolchain, .judges = Judged::compiling_package},

      // What running others' code showed.
      {.check = RULE(failed_steps), .about = Topic::probe, .reads = Facts::none},
      {.check = RULE(second_copies), .about = Topic::probe},
      {.check = RULE(failed_import),
       .about = Topic::probe,
       .judges = Judged::loaded | Judged::extension},
  });
}

}  // namespace cuload::impl
