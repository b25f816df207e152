// From the options to a machine that has been probed, and the target to judge on it.
#pragma once

#include "cli/options.hpp"
#include "diagnostics/diagnose.hpp"

namespace cuload::impl {

/// The argument with which run_check starts itself to run NVIDIA's code.
inline constexpr std::string_view probe_argument = "--serve-probe";

/// The live machine, less the folders that do not answer.
Machine reachable_machine(const Options& options);

/// Throws std::invalid_argument.
Target target_from(const Machine& machine, const Options& options, Loader default_loader);

Shell shell_from(const Machine& machine, const Options& options);

/// Runs NVIDIA's code in child processes, and shows on a terminal which step is running.
void probe(Machine& machine, Target& target, Level level, const Options& options);

}  // namespace cuload::impl
