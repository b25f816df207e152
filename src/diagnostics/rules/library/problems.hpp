// Turns the problems of a search into findings.
#pragma once

#include "diagnostics/fixes/context.hpp"

namespace cuload::impl {

/// Explains one problem at a time, and searches again after its fix. That uncovers faults that the
/// first one hid, and makes the printed commands work in a row. Problems about the subjects in
/// `explained` are passed over.
Diagnoses explain_problems(const Context& context, Strings explained);

/// Returns whether an earlier finding says that frameworks quarrel over this library.
bool is_shared_fault(const Context& context, const Library& library);

/// Returns the libraries that the check does not ask about, or that an earlier error accounts for.
Strings libraries_left_out(const Context& context);

}  // namespace cuload::impl
