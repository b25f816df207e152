// Tries a change of packages before it is offered or made. The new packages have no files yet, so
// the rules that read only lists and hardware judge it.
#pragma once

#include "diagnostics/fixes/context.hpp"

namespace cuload::impl {

/// Returns what would be wrong with `after`, a machine whose list of packages has been changed to
/// cure `fault`: that the fault stays, or a new one. Returns an empty string if neither is so.
std::string flaw_of(const Machine& before, const Machine& after, int gpus, const Diagnosis& fault);

/// Takes out the plans that a simulation shows to have such a flaw. Spares move up in their place.
void drop_unsound_plans(const Machine& machine, int gpus, Diagnoses& diagnoses);

}  // namespace cuload::impl
