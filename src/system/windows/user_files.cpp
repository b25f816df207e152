// The files that a user names for input and output, which may be pipes or devices.
#include "support/limits.hpp"
#include "support/paths.hpp"
#include "system/files.hpp"
#include "system/windows/win32.hpp"

namespace cuload::impl {
namespace {

/// Windows has no such path, but a command line that is shared with Linux may.
constexpr std::string_view standard_output = "/dev/stdout";

[[noreturn]] void fail(std::string_view verb, const std::string& path,
                       DWORD error = GetLastError()) {
  // Windows would say "Access is denied".
  const bool is_folder = error == ERROR_ACCESS_DENIED && read_node(path).kind == NodeKind::folder;
  throw std::system_error(
      is_folder ? std::make_error_code(std::errc::is_a_directory) : windows_error(error),
      text("cannot {} {}", verb, path));
}

std::string end_of_links(const std::string& path) {
  std::string at = portable_path(native_path(path));
  for (int followed = 0; followed <= limits::links_followed; ++followed) {
    const std::string target = read_node(at).link_target;
    if (target.empty()) return at;
    at = target.starts_with('/') || has_text(target, ":") ? target : path_in(parent_of(at), target);
  }
  fail("write", path, ERROR_CANT_RESOLVE_FILENAME);
}

}  // namespace

void append_to_file(const std::string& path, std::string_view bytes) {
  if (path == standard_output) {
    if (!write_all(GetStdHandle(STD_OUTPUT_HANDLE), bytes)) fail("write", path);
    return;
  }
  const std::wstring native = native_path(path);
  const Handle file = is_device(native) ? open_file(native, GENERIC_WRITE)
                                        : open_file(native, FILE_APPEND_DATA, OPEN_ALWAYS);
  if (!file || !write_all(file.get(), bytes)) fail("write", path);
}

void write_atomically(const std::string& path, std::string_view bytes) {
  if (path == standard_output || is_device(native_path(path))) return append_to_file(path, bytes);
  const std::string target = end_of_links(path);
  const std::wstring native_target = native_path(target);
  Handle file;
  std::wstring draft;
  for (int attempt = 0; !file; ++attempt) {
    draft = native_path(
        path_in(parent_of(target), text(".cuload-{}-{}", GetCurrentProcessId(), attempt)));
    file = open_file(draft, GENERIC_WRITE, CREATE_NEW);
    if (!file && GetLastError() != ERROR_FILE_EXISTS) fail("write", path);
  }
  if (!write_all(file.get(), bytes) || !FlushFileBuffers(file.get()) ||
      !CloseHandle(file.release()) ||
      !MoveFileExW(draft.c_str(), native_target.c_str(),
                   MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)) {
    const DWORD error = GetLastError();
    DeleteFileW(draft.c_str());
    fail("write", path, error);
  }
}

std::optional<std::string> read_input(const std::string& path, size_t limit) {
  const bool is_standard = path == "-";
  const std::string shown = is_standard ? "the standard input" : path;
  const std::wstring native = native_path(path);
  const Handle opened = is_standard ? Handle() : open_file(native, GENERIC_READ);
  if (!is_standard && !opened) fail("read", shown);
  HANDLE file = is_standard ? GetStdHandle(STD_INPUT_HANDLE) : opened.get();
  const DWORD type = GetFileType(file);
  LARGE_INTEGER size{};
  if (type == FILE_TYPE_DISK && GetFileSizeEx(file, &size) &&
      static_cast<std::uint64_t>(size.QuadPart) > limit) {
    return std::nullopt;
  }
  for (std::string bytes; bytes.size() <= limit;) {
    char block[16384];
    DWORD count = 0;
    if (!ReadFile(file, block, sizeof block, &count, nullptr)) {
      if (GetLastError() == ERROR_BROKEN_PIPE || GetLastError() == ERROR_HANDLE_EOF) return bytes;
      fail("read", shown);
    }
    // A pipe ends by breaking: no bytes from one only means that the writer wrote none.
    if (count == 0 && type != FILE_TYPE_PIPE) return bytes;
    bytes.append(block, count);
  }
  return std::nullopt;
}

}  // namespace cuload::impl
