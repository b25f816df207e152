#include "machine/patterns.hpp"

#include <algorithm>

#include "support/paths.hpp"

namespace cuload::impl {
namespace {

/// 12.10 for "cuda-12.10".
Version trailing_version(std::string_view name) {
  return Version::parse(name.substr(name.find_last_not_of("0123456789.") + 1)).value_or(Version{});
}

Strings names_matching(const Machine& machine, const std::string& folder,
                       std::string_view pattern) {
  if (!has_text(pattern, "*")) return {std::string(pattern)};
  Strings names;
  const std::string letters = lower(pattern);
  for (const std::string& name : machine.files.names_in(folder)) {
    if (fits_pattern(lower(name), letters)) names.push_back(name);
  }
  std::stable_sort(names.begin(), names.end(), [](const std::string& a, const std::string& b) {
    return trailing_version(a) > trailing_version(b);
  });
  return names;
}

/// Returns the name that a piece of a pattern has on this CPU.
std::string_view spelt(const Machine& machine, std::string_view piece) {
  if (piece == "{triplet}") return machine.host.cpu->triplet;
  return piece == "{target}" ? machine.host.cpu->target : piece;
}

Strings descend(const Machine& machine, Strings folders, std::string_view pattern) {
  Strings below;
  while (!pattern.empty() && !folders.empty()) {
    const size_t slash = std::min(pattern.find('/'), pattern.size());
    const std::string_view piece = spelt(machine, pattern.substr(0, slash));
    pattern.remove_prefix(std::min(slash + 1, pattern.size()));
    if (piece.empty()) continue;
    for (const std::string& folder : folders) {
      if (below.size() == limits::wildcard_matches) break;
      for (const std::string& name : names_matching(machine, folder, piece)) {
        std::string path = path_in(folder, name);
        if (below.size() < limits::wildcard_matches && machine.files.is_folder(path)) {
          below.push_back(std::move(path));
        }
      }
    }
    folders.swap(below);
    below.clear();
  }
  return folders;
}

}  // namespace

Strings folders_matching(const Machine& machine, std::string_view pattern,
                         const std::string& base) {
  std::string start = base;
  if (pattern.starts_with("~/")) {
    start = machine.home();
    pattern.remove_prefix(2);
  } else if (const size_t end = pattern.find("%/");
             pattern.starts_with('%') && end != std::string_view::npos) {
    const std::string value = machine.variables.get(pattern.substr(1, end - 1));
    start = value.empty() ? "" : machine.files.absolute(value);
    pattern.remove_prefix(end + 2);
  } else if (machine.is_windows() && has_drive(pattern)) {
    start = pattern.substr(0, 3);
    pattern.remove_prefix(3);
  }
  if (start.empty()) return {};
  return machine.files.derived(key_of(start, pattern),
                               [&] { return descend(machine, {start}, pattern); });
}

std::string first_file_matching(const Machine& machine, std::string_view patterns,
                                const std::string& base) {
  for (const std::string& pattern : words(patterns)) {
    const std::string above = has_text(pattern, "/") ? parent_of(pattern) : "";
    for (const std::string& folder : folders_matching(machine, above, base)) {
      for (const std::string& name : names_matching(machine, folder, file_name(pattern))) {
        if (machine.files.is_file(path_in(folder, name))) return path_in(folder, name);
      }
    }
  }
  return {};
}

}  // namespace cuload::impl
