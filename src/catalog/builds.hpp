// The frameworks' published GPU builds for Linux on x86-64.
#pragma once

#include <cuload/version.hpp>
#include <optional>
#include <span>
#include <string_view>

namespace cuload::impl {

/// When the table was last held against the makers' own lists.
inline constexpr std::string_view builds_date = "2026-12-25";

/// Where a kind of build is published. {V} is its release, and {X} and {Y} are its CUDA's.
struct BuildSource {
  std::string_view pip_arguments;
  bool brings_libraries;  ///< pip installs NVIDIA's wheels with it.
  bool pins_cudnn = false;
};

struct Build {
  std::string_view framework;
  Version release;  ///< The last of its series.
  Version cuda;
  Version cudnn;  ///< Not known where it needs none.
  /// Its cubins, as "80 90a"; a + marks PTX as well. Empty where they are not known.
  std::string_view architectures;
  int oldest_python;  ///< The minor of Python 3.
  int newest_python;
  const BuildSource* source;
};

std::span<const Build> all_builds();

/// What the end of a wheel's version says: ".post117" of Paddle's, "+cu118" of PyTorch's.
struct Flavour {
  Version cuda;
  Version cudnn{};
};
std::optional<Flavour> decode_flavour(std::string_view version);

}  // namespace cuload::impl
