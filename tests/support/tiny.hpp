// Tiny libraries and programs, made by the real compiler and linker.
#pragma once

#include <vector>

#include "binary/fatbin.hpp"
#include "scratch.hpp"

namespace cuload::testing {

struct Tiny {
  std::string soname{};  ///< A program has none.
  std::string source{};  ///< C.
  Strings needs{};       ///< Sonames, or the paths of files to link against.
  Strings flags{};
};

/// The path of the file, which is built once and kept. Only a program links to the C library.
std::string build(const Tiny& tiny);

/// Gives every export the soname as its version, as NVIDIA's libraries do.
inline const std::string versioned = "-Wl,--default-symver";

inline std::string rpath(const std::string& path) {
  return "-Wl,--disable-new-dtags,-rpath," + path;
}
inline std::string runpath(const std::string& path) {
  return "-Wl,--enable-new-dtags,-rpath," + path;
}

/// C that puts this GPU code in the file, one container for each element.
std::string gpu_code_source(const std::vector<GpuCode>& codes);

inline GpuCode cubin(int arch, ArchSuffix suffix = ArchSuffix::none, int entries = 1) {
  return {false, arch, suffix, {}, entries};
}
inline GpuCode ptx(int arch, Version isa, int entries = 1) {
  return {true, arch, ArchSuffix::none, isa, entries};
}

/// A cuDNN's files by their sonames, laid out as NVIDIA's are.
std::vector<std::pair<std::string, std::string>> tiny_cudnn(Version version, int cuda,
                                                            const std::vector<GpuCode>& codes = {},
                                                            const Strings& part_needs = {});

}  // namespace cuload::testing
