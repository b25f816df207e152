// Python frameworks, and the way in which each finds NVIDIA's libraries.
#pragma once

#include <cuload/version.hpp>
#include <span>
#include <string_view>

namespace cuload::impl {

/// A library that the framework opens itself, by its unversioned name.
struct FrameworkNeed {
  std::string_view library;
  std::string_view folder_variable;  ///< Tried before the system's search.
  bool optional = false;             ///< Opened only for some operators.
};

struct Framework {
  std::string_view name;
  std::string_view title;
  Version before;  ///< The row describes the releases before this one.
  std::string_view gpu_package;
  std::string_view cpu_package;
  Version last_gpu_release_on_pypi;
  std::span<const std::string_view> version_files;  ///< Below site-packages, as are `cores`.
  std::string_view version_key;
  std::string_view cuda_key;
  std::string_view cudnn_key;
  std::span<const std::string_view> cores;
  std::span<const FrameworkNeed> needs;
  std::string_view fallback_folder;  ///< Tried after the system's search.
  std::string_view cpu_flag;
  Version cpu_flag_since;  ///< Before this there were also builds without it.
};

std::span<const Framework> all_frameworks();

/// By its name or one of its packages'. Null where there is none.
const Framework* find_framework(std::string_view name);

}  // namespace cuload::impl
