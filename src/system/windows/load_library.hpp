#pragma once

#include <string>

#include "system/windows/win32.hpp"

namespace cuload::impl {

struct Loaded {
  HMODULE module = nullptr;
  DWORD error = ERROR_SUCCESS;
};

/// A dependency is a DLL of its name that is already loaded, or else the first in: this DLL's
/// folder, the program's, those of AddDllDirectory, System32, and the absolute entries of PATH. The
/// working folder is not searched.
Loaded load_library(const std::string& path);

}  // namespace cuload::impl
