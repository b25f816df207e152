#include "machine/binaries.hpp"

#include "binary/bytes.hpp"
#include "binary/loader_cache.hpp"
#include "binary/record.hpp"

namespace cuload::impl {

/// Returns what `read` makes of the file. `question` tells apart several that one table answers.
template <class Value, class Read>
const Value& Binaries::recall(FileCache::Table<Value> FileCache::*table, const std::string& path,
                              Read read, std::string_view question) const {
  const std::string& file = files_.file_to_open(path);
  FileCache& cache = files_.cache_of(file);
  const auto from_file = [&] { return read(*cache.open(file)); };
  return question.empty() ? remembered(cache.*table, file, from_file)
                          : remembered(cache.*table, key_of(file, question), from_file);
}

const BinaryInfo& Binaries::header(const std::string& path) const {
  return recall(&FileCache::headers, path, read_binary);
}

const SymbolTable& Binaries::symbols(const std::string& path) const {
  const std::string& file = files_.file_to_open(path);
  FileCache* cache = files_.cache_.get();  // It owns the table, and so outlives it.
  if (&files_.cache_of(file) != cache) return symbols("");  // An assumed file has none.
  return *recall(&FileCache::symbols, path, [&](const File& /*opened*/) {
    const Symbols::Source source{[cache, file] { return cache->open(file); },
                                 [cache, file](size_t bytes) { cache->count_kept(file, bytes); }};
    return std::make_shared<SymbolTable>(source, header(path));
  });
}

const std::vector<GpuCode>& Binaries::gpu_code(const std::string& path) const {
  return recall(&FileCache::gpu_code, path, read_gpu_code);
}

const std::string& Binaries::constant(const std::string& path, std::string_view prefix,
                                      std::string_view section) const {
  const auto read = [&](const File& file) { return find_constant(file, prefix, section); };
  return recall(&FileCache::constants, path, read, prefix);
}

std::uint32_t Binaries::exported_number(const std::string& path, std::string_view symbol) const {
  const auto read = [&](const File& file) {
    const auto address = symbols(path).address_of(symbol);
    const auto offset = address ? header(path).offset_of(*address) : std::nullopt;
    return offset ? u32(file.read(*offset, 4), 0) : 0;
  };
  return recall(&FileCache::exported_numbers, path, read, symbol);
}

const Strings& Binaries::recorded_needs(const std::string& path) const {
  return recall(&FileCache::recorded_needs, path, read_record);
}

const Strings& Binaries::cached(const std::string& name) const {
  const bool is_assumed = files_.assumed_ && files_.assumed_->cached.contains(name);
  return remembered((is_assumed ? files_.assumed_ : files_.cache_)->cached, name, [&] {
    Strings paths;
    if (files_.is_replay()) return paths;
    for (const CacheEntry& entry : read_loader_cache(files_.contents("/etc/ld.so.cache"), name)) {
      if (entry.architecture == cpu_.cache_flag && !entry.needs_cpu_features) {
        paths.emplace_back(entry.path);
      }
    }
    return paths;
  });
}

}  // namespace cuload::impl
