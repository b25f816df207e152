// What is known of Windows alone.
#pragma once

#include <string_view>

namespace cuload::impl {

/// Names that stand for parts of Windows itself, and are never files.
inline constexpr std::string_view api_sets = "api-ms-* ext-ms-*";

/// A DLL that is not NVIDIA's, and that NVIDIA's or a framework's import.
struct WindowsLibrary {
  std::string_view names;
  std::string_view remedy;
  std::string_view command = {};
  bool is_cxx_runtime = false;
};

inline constexpr WindowsLibrary windows_libraries[] = {
    {"vcruntime140*.dll msvcp140*.dll vcomp140.dll concrt140.dll",
     "Install the newest Microsoft Visual C++ Redistributable.",
     "winget install --id Microsoft.VCRedist.2015+.x64", true},
    {"zlibwapi.dll",
     "Upgrade cuDNN to 8.9.7 or later, which does not import it; or put a 64-bit zlibwapi.dll "
     "beside cuDNN's DLLs."},
};

/// Device Manager's codes for a device that does not run.
struct DeviceProblem {
  unsigned code;
  std::string_view meaning;
  std::string_view remedy;
};

inline constexpr DeviceProblem device_problems[] = {
    {14, "waits for a restart", "Restart Windows."},
    {22, "is disabled", "Enable it in Device Manager."},
    {43, "was stopped after it reported a fault",
     "Restart Windows. If that does not help, install NVIDIA's driver afresh."},
};

}  // namespace cuload::impl
