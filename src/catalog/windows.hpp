// What is known of Windows alone.
#pragma once

#include <span>
#include <string_view>

namespace cuload::impl {

/// Names that stand for parts of Windows itself, and are never files.
extern const std::string_view api_sets;

/// A DLL that is not NVIDIA's, and that NVIDIA's or a framework's import.
struct WindowsLibrary {
  std::string_view names;
  std::string_view remedy;
  std::string_view command = {};
  bool is_cxx_runtime = false;
};

extern const std::span<const WindowsLibrary> windows_libraries;

/// Device Manager's codes for a device that does not run.
struct DeviceProblem {
  unsigned code;
  std::string_view meaning;
  std::string_view remedy;
};

extern const std::span<const DeviceProblem> device_problems;

}  // namespace cuload::impl
