#include "machine/masking.hpp"

#include "support/lists.hpp"
#include "support/paths.hpp"

namespace cuload::impl {
namespace {

constexpr std::string_view mask = "USER";
constexpr std::string_view letters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
constexpr std::string_view hex_digits = "0123456789abcdef";

/// They name nobody, and the search goes by them.
constexpr std::string_view common_names =
    "root user ubuntu debian fedora rhel nvidia tegra jetson cu* lib* bin dev sys proc usr opt etc "
    "var "
    "home local run python* conda* docker torch paddle jax tensorflow onnxruntime ctranslate2 pip "
    "uv "
    "file folder link device driver load files compute status sound system so site x86 linux gnu ?";
constexpr std::string_view shared_homes =
    "/ /usr /usr/local /opt /tmp /var /var/lib /dev /bin /sbin /usr/sbin";

/// Replaces `from` wherever none of `word_characters` stands before or after it.
std::string replace_whole(const std::string& raw, const std::string& from, std::string_view to,
                          std::string_view word_characters) {
  std::string replaced;
  size_t copied = 0;
  for (size_t at = raw.find(from); at != std::string::npos;
       at = raw.find(from, std::max(at + 1, copied))) {
    const size_t end = at + from.size();
    const bool starts = at == 0 || !has_text(word_characters, raw.substr(at - 1, 1)) ||
                        std::string_view(raw).substr(0, at).ends_with("-L");
    if (!starts || (end < raw.size() && has_text(word_characters, raw.substr(end, 1)))) continue;
    replaced.append(raw, copied, at - copied).append(to);
    copied = end;
  }
  return replaced.append(raw, copied);
}

}  // namespace

Masking::Masking(std::string home, Strings user_names)
    : home_(std::move(home)), names_(std::move(user_names)) {
  while (home_.size() > 1 && home_.ends_with('/')) home_.pop_back();
  if (!is_absolute(home_) || fits_any(home_, shared_homes)) home_.clear();
  if (fits_any(file_name(parent_of(home_)), "home Users")) names_.push_back(file_name(home_));
  std::erase_if(names_, [](const std::string& name) {
    return name.empty() || parse_int(name) || fits_any(name, common_names);
  });
}

/// Each digit becomes the number of other digits that have been seen after the same prefix.
std::string Masking::masked_uuid(const std::string& uuid) {
  std::string masked;
  for (size_t at = 0; at < uuid.size(); ++at) {
    add_once(uuid_prefixes_, uuid.substr(0, at + 1));
    size_t siblings = 0;
    for (const std::string& seen : uuid_prefixes_) {
      if (seen.size() != at + 1 || !seen.starts_with(uuid.substr(0, at))) continue;
      if (seen.back() == uuid[at]) break;
      ++siblings;
    }
    masked += uuid[at] == '-' ? '-' : hex_digits[siblings % hex_digits.size()];
  }
  return masked;
}

std::string Masking::operator()(std::string raw) {
  if (!home_.empty()) {
    raw = replace_whole(raw, home_, path_in(parent_of(home_), mask), text("{}_-", letters));
  }
  for (const std::string& name : names_) raw = replace_whole(raw, name, mask, letters);
  constexpr size_t uuid_length = 36;
  for (const std::string_view start : {"GPU-", "MIG-"}) {
    for (size_t at = raw.find(start); at != std::string::npos; at = raw.find(start, at)) {
      at += start.size();
      const std::string rest = raw.substr(at, uuid_length);
      const std::string uuid = rest.substr(0, rest.find_first_not_of("0123456789abcdef-"));
      raw.replace(at, uuid.size(), masked_uuid(uuid));
    }
  }
  return raw;
}

}  // namespace cuload::impl
