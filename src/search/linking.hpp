// Whether the files that a loader has chosen fit each other and the host.
#pragma once

#include <optional>
#include <vector>

#include "search/process.hpp"

namespace cuload::impl {

/// Checking only what NVIDIA's libraries take from each other reads far less.
enum class SymbolCheck { among_nvidia, all };

/// At most one for each library that falls short. A fault is `tolerable` where a lazy loader
/// would meet it only on a call that may never come.
std::vector<Fault> linking_faults(const PredictedProcess& process, ObjectId id, SymbolCheck check);

/// Words that `provider`, or with none every library, lacks these symbols of `file`'s.
Fault symbol_fault(const Machine& machine, const std::string& file, const std::string& provider,
                   const Strings& symbols);

/// Returns the symbols that `file` asks of `provider` by version, and that it lacks.
std::optional<Fault> missing_symbols(const Machine& machine, const std::string& file,
                                     const std::string& provider);

}  // namespace cuload::impl
