// What a machine's programs and libraries say of themselves. Each is read once, into the cache of
// its Files.
#pragma once

#include "machine/files.hpp"

namespace cuload::impl {

/// A view, which must not outlive the Files. What it returns lives as long as their cache.
class Binaries {
 public:
  Binaries(const Files& files, const Cpu& cpu) : files_(files), cpu_(cpu) {}

  [[nodiscard]] const BinaryInfo& header(const std::string& path) const;
  [[nodiscard]] const SymbolTable& symbols(const std::string& path) const;
  [[nodiscard]] const std::vector<GpuCode>& gpu_code(const std::string& path) const;

  /// Returns a string that starts with `prefix`, or an empty one. It is looked for in `section`, or
  /// else among the file's constants.
  [[nodiscard]] const std::string& constant(const std::string& path, std::string_view prefix,
                                            std::string_view section = {}) const;

  /// Returns the 32-bit number that the library exports under this name, or 0.
  [[nodiscard]] std::uint32_t exported_number(const std::string& path,
                                              std::string_view symbol) const;

  /// Returns what `cuload_link` wrote into the file, as `read_record` gives it.
  [[nodiscard]] const Strings& recorded_needs(const std::string& path) const;

  /// Returns the paths that ld.so.cache gives for this name on this CPU, in its order.
  [[nodiscard]] const Strings& cached(const std::string& name) const;

 private:
  template <class Value, class Read>
  const Value& recall(FileCache::Table<Value> FileCache::*table, const std::string& path, Read read,
                      std::string_view question = {}) const;

  const Files& files_;
  const Cpu& cpu_;
};

}  // namespace cuload::impl
