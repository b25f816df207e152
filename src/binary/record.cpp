#include "binary/record.hpp"

#include <algorithm>
#include <cctype>
#include <cuload/detail/record.hpp>
#include <set>

#include "binary/bytes.hpp"
#include "binary/elf.hpp"
#include "support/limits.hpp"

namespace cuload::impl {
namespace {

constexpr std::string_view mark = CULOAD_MARK;

/// Returns those of `functions` that also end a text other than a mark, as has_function's does.
std::set<std::string_view> named_bare(std::string_view constants,
                                      std::set<std::string_view> functions) {
  std::set<std::string_view> named;
  for (size_t at = 0; at < constants.size(); ++at) {
    const std::string_view each = string_at(constants, at);
    at += each.size();
    const auto start = std::find_if(each.rbegin(), each.rend(), [](unsigned char letter) {
      return std::isalnum(letter) == 0 && letter != '_';
    });
    if (!has_text(each, mark)) named.insert(functions.extract({start.base(), each.end()}));
  }
  return named;
}

}  // namespace

Strings read_record(const File& file) {
  const auto section = find_section(file, ".cuload");
  if (!section || section->size > limits::elf_string_bytes) return {};
  Strings record = words(file.read(section->offset, section->size), std::string_view("\0", 1));
  auto range = find_section(file, ".rodata");
  if (!range) range = find_section(file, ".rdata");
  // Some of the marks would mislead, so it is all of them or none.
  if (!range || range->size > limits::scanned_section_bytes) return record;
  const std::string constants = file.read(range->offset, range->size);

  constexpr size_t longest_mark = 200;
  const auto last_word = [](std::string_view each) { return each.substr(each.rfind(' ') + 1); };
  std::set<std::string_view> marks;
  std::set<std::string_view> functions;
  for (size_t at = constants.find(mark); at != std::string::npos;
       at = constants.find(mark, at + 1)) {
    if (marks.size() == limits::imports) return record;
    const std::string_view each = string_at(constants, at + mark.size(), longest_mark);
    marks.insert(each);
    if (each.starts_with("calls ")) functions.insert(last_word(each));
  }
  const auto asked = marks.contains("asks") ? named_bare(constants, functions) : decltype(marks){};
  for (const std::string_view each : marks) {
    if (!has_text(each, " ")) continue;
    record.emplace_back(each);
    if (asked.contains(last_word(each))) record.back().replace(0, each.find(' '), "asks");
  }
  return record;
}

}  // namespace cuload::impl
