#include "system/files.hpp"

#include <algorithm>

#include "system/watchdog.hpp"

namespace cuload::impl {

void File::read_into(std::string& bytes, std::uint64_t offset, size_t length) const {
  // Short enough for a slow disk not to be taken for a dead one.
  constexpr size_t longest_read = size_t{1} << 20;
  // Files in /proc state no size.
  if (size_ > 0) length = std::min<std::uint64_t>(length, size_ - std::min(offset, size_));
  bytes.resize(is_open() && offset <= INT64_MAX - length ? length : 0);
  size_t filled = 0;
  for (size_t count = 1; filled < bytes.size() && count > 0; filled += count) {
    const FileCall call(path_);
    count = read_some(offset + filled, &bytes[filled], std::min(length - filled, longest_read));
  }
  bytes.resize(filled);
}

std::string File::read(std::uint64_t offset, size_t length) const {
  std::string bytes;
  read_into(bytes, offset, length);
  return bytes;
}

}  // namespace cuload::impl
