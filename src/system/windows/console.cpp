#include "system/windows/console.hpp"

#include <fcntl.h>
#include <io.h>

#include <cstdlib>
#include <optional>

#include "system/host.hpp"
#include "system/windows/win32.hpp"

namespace cuload::impl {
namespace {

UINT earlier_code_page = 0;
std::optional<DWORD> earlier_mode;

HANDLE handle_of(std::FILE* stream) {
  return _fileno(stream) >= 0 ? as_handle(_get_osfhandle(_fileno(stream))) : nullptr;
}

}  // namespace

bool is_terminal(std::FILE* stream) {
  // _isatty would count NUL as one.
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0;
}

void prepare_console() {
  for (std::FILE* stream : {stdout, stderr}) {
    if (_fileno(stream) >= 0) _setmode(_fileno(stream), _O_BINARY);
  }
  // The console is shared, so it is left alone where all output goes elsewhere.
  if (earlier_code_page != 0 || (!is_terminal(stdout) && !is_terminal(stderr))) return;
  earlier_code_page = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  if (DWORD mode = 0; GetConsoleMode(handle_of(stdout), &mode)) {
    earlier_mode = mode;
    SetConsoleMode(handle_of(stdout),
                   mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
  std::atexit(restore_console);
}

void restore_console() {
  std::fflush(nullptr);
  if (earlier_code_page != 0) SetConsoleOutputCP(std::exchange(earlier_code_page, 0));
  if (earlier_mode) SetConsoleMode(handle_of(stdout), *std::exchange(earlier_mode, std::nullopt));
}

}  // namespace cuload::impl
