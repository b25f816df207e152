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

struct VersionResource {
  Version version;
  std::string description{};
  std::string product{};
};

/// The same for Windows, made by MinGW-w64. `soname` is the DLL's name. A DLL exports all that it
/// defines, or else what `exports` lists in the syntax of a .def file: "f @12 NONAME", "g = b.f".
/// A need is the path of a DLL, or a name, from which the file then imports "tiny_file", which
/// every tiny DLL exports. Nothing links to the C library, and a program starts at `main`.
std::string build_dll(const Tiny& tiny, const std::optional<VersionResource>& resource = {},
                      const Strings& exports = {});

/// A need of `build_dll` that imports just these from a DLL of this name. Each is a line of a .def
/// file. The source must use them.
std::string import_library(const std::string& dll, const Strings& exports);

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
