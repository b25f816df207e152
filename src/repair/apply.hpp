// Carries out a plan on this machine.
#pragma once

#include "check/fixable.hpp"
#include "check/subjects.hpp"
#include "repair/journal.hpp"

namespace cuload::impl {

/// Has each manager resolve the plan's installs, where it can, and judges the answer. Returns why
/// the plan would not do, or an empty string. Nothing is changed.
std::string try_resolving(const Plan& plan, const Diagnosis& fault, const Scenario& scenario);

/// Starts the journal's entry for a cure, with the files that the environment's managers edit.
JournalEntry begin_entry(const Machine& machine, const OwnEnvironment& environment, int run,
                         const std::string& summary);

/// Carries the plan out. Programs are started with lists of arguments, and never through a shell.
/// Returns why it stopped, or an empty string.
std::string apply(const Plan& plan, const Machine& machine, const OwnEnvironment& environment,
                  const JournalEntry& entry);

/// Returns what its journal holds, the oldest first.
std::vector<JournalEntry> entries_in(const Machine& machine, const OwnEnvironment& environment);

}  // namespace cuload::impl
