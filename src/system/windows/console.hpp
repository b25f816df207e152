#pragma once

namespace cuload::impl {

/// Undoes what `prepare_console` did to the console, which outlives this process.
void restore_console();

}  // namespace cuload::impl
