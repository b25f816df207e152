// The files of NVIDIA's toolkit besides the libraries that cuload loads, and the packages that
// compile when they run. A list is separated by spaces, and in a pattern * is any text.
#pragma once

#include <span>
#include <string_view>

namespace cuload::impl {

/// A kind of file that `run_check find` knows. {} in `files` stands for the name.
struct FileKind {
  std::string_view names;  ///< Patterns. The first row that has one which fits is the name's kind.
  std::string_view files;  ///< Patterns for its file, the best first.
  std::string_view folders;  ///< Below a toolkit, an environment or a wheel's folder.
  std::string_view code;     ///< The finding where there is none.
};

extern const std::string_view include_folders;
extern const std::string_view library_folders;

extern const std::span<const FileKind> file_kinds;

/// The folders of wheels below site-packages. {X} is CUDA's major. A wheel's name tells the CUDA of
/// the others.
extern const std::string_view wheel_roots;

/// The packages that hold what a JIT needs.
struct ToolkitPart {
  std::string_view names;
  std::string_view conda;
  std::string_view wheel;         ///< Without its -cu12.
  std::string_view merged_wheel;  ///< From CUDA 13 on.
};

extern const std::span<const ToolkitPart> toolkit_parts;

/// The headers that PyTorch's own CUDA headers include, and that a bare nvcc does not bring.
extern const std::string_view headers_for_torch;

/// A package that compiles when it runs.
struct Jit {
  std::string_view packages;
  /// "nvcc" where PyTorch's builds look, "cc", "Python.h", or a name for `run_check find`.
  std::string_view needs;
  bool is_essential = false;          ///< The package cannot work without compiling.
  std::string_view unless = {};       ///< A package that has its code ready.
  std::string_view if_requires = {};  ///< Only releases that name this package need the tool.
};

extern const std::span<const Jit> jits;

}  // namespace cuload::impl
