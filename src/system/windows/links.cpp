#include "system/windows/links.hpp"

#include <cstring>

#include "system/windows/win32.hpp"
// After windows.h, which it needs.
#include <winioctl.h>

namespace cuload::impl {
namespace {

/// The start of REPARSE_DATA_BUFFER, which only the headers for drivers declare.
struct ReparseHeader {
  DWORD tag;
  WORD length;
  WORD reserved;
  WORD target_offset;
  WORD target_length;
  WORD shown_offset;
  WORD shown_length;
};

}  // namespace

std::string link_target_in(std::string_view reparse_data) {
  ReparseHeader header{};
  if (reparse_data.size() < sizeof header) return {};
  std::memcpy(&header, reparse_data.data(), sizeof header);
  const bool is_symbolic = header.tag == IO_REPARSE_TAG_SYMLINK;
  if (!is_symbolic && header.tag != IO_REPARSE_TAG_MOUNT_POINT) return {};
  // A symbolic link has a word of flags before its names.
  const size_t start = sizeof header + (is_symbolic ? sizeof(DWORD) : 0) + header.target_offset;
  if (start + header.target_length > reparse_data.size()) return {};
  std::wstring target(header.target_length / sizeof(wchar_t), L'\0');
  std::memcpy(target.data(), reparse_data.data() + start, target.size() * sizeof(wchar_t));
  return target.starts_with(LR"(\??\Volume{)") ? "" : portable_path(target);
}

std::string read_link(const std::wstring& native) {
  const Handle link = open_file(native, 0, OPEN_EXISTING,
                                FILE_FLAG_OPEN_REPARSE_POINT | FILE_FLAG_BACKUP_SEMANTICS);
  std::string data(MAXIMUM_REPARSE_DATA_BUFFER_SIZE, '\0');
  DWORD length = 0;
  if (!link || !DeviceIoControl(link.get(), FSCTL_GET_REPARSE_POINT, nullptr, 0, data.data(),
                                static_cast<DWORD>(data.size()), &length, nullptr)) {
    return {};
  }
  std::string target = link_target_in(data.substr(0, length));
  // "\x" lies on the link's own drive.
  const std::string drive = portable_path(native).substr(0, 2);
  if (target.starts_with('/') && !target.starts_with("//") && drive.ends_with(':')) {
    target.insert(0, drive);
  }
  return target;
}

}  // namespace cuload::impl
