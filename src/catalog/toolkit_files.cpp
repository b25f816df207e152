#include "catalog/toolkit_files.hpp"

namespace cuload::impl {

#include "data/toolkit_files.inc"

constexpr std::span<const FileKind> file_kinds = file_kind_rows;
constexpr std::span<const ToolkitPart> toolkit_parts = toolkit_part_rows;
constexpr std::span<const Jit> jits = jit_rows;

}  // namespace cuload::impl
