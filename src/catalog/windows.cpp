#include "catalog/windows.hpp"

namespace cuload::impl {

#include "data/windows.inc"

constexpr std::span<const WindowsLibrary> windows_libraries = windows_library_rows;
constexpr std::span<const DeviceProblem> device_problems = device_problem_rows;

}  // namespace cuload::impl
