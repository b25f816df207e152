// Bounds on what is read from a machine. Each lies far above what real installs have.
#pragma once

#include <cstddef>

namespace cuload::impl::limits {

inline constexpr size_t text_file_bytes = size_t{64} << 20;
inline constexpr size_t symbol_table_bytes = size_t{128} << 20;
inline constexpr size_t scanned_section_bytes = size_t{64} << 20;
inline constexpr size_t elf_string_bytes = size_t{64} << 10;
inline constexpr size_t elf_table_entries = 4096;
inline constexpr size_t gpu_code_entries = size_t{1} << 20;
inline constexpr size_t loaded_objects = 4096;
inline constexpr size_t log_bytes = size_t{64} << 20;
inline constexpr size_t snapshot_bytes = size_t{16} << 20;
inline constexpr int snapshot_depth = 16;
inline constexpr size_t snapshot_facts = 4096;
inline constexpr size_t path_bytes = 4096;  // As Linux does.
inline constexpr int links_followed = 40;   // As Linux does.

}  // namespace cuload::impl::limits
