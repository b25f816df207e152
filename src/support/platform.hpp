#pragma once

namespace cuload::impl {

/// Whose conventions a machine follows: for file names, paths, variables and the loader's search.
enum class Platform { posix, windows };

}  // namespace cuload::impl
