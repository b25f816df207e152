#include "system/host.hpp"

#include <memory>
#include <span>

#include "support/lists.hpp"
#include "system/windows/win32.hpp"
// After windows.h, which they need.
#include <shellapi.h>
#include <tlhelp32.h>

namespace cuload::impl {

std::string_view host_system() { return "windows"; }

bool is_privileged() { return false; }

bool call_around_fork(void (* /*before*/)(), void (* /*in_parent*/)(),
                      void (* /*in_child*/)()) noexcept {
  return false;
}

Environment current_environment() {
  Environment environment;
  const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> block(GetEnvironmentStringsW(),
                                                                           FreeEnvironmentStringsW);
  for (const wchar_t* at = block.get(); at != nullptr && *at != L'\0';) {
    const std::wstring_view entry = at;
    at += entry.size() + 1;
    // Entries such as "=C:=C:\x" are cmd's working folders, and not variables.
    const size_t equals = entry.find(L'=');
    if (equals == 0 || equals == std::wstring_view::npos) continue;
    environment.emplace(upper(to_utf8(entry.substr(0, equals))), to_utf8(entry.substr(equals + 1)));
  }
  return environment;
}

// Windows' loader reads PATH afresh for each load.
std::optional<Environment> startup_environment() { return current_environment(); }

std::string current_variable(const char* name) {
  const std::wstring wide = to_wide(name);
  return to_utf8(filled_by([&](wchar_t* buffer, DWORD size) {
    return GetEnvironmentVariableW(wide.c_str(), buffer, size);
  }));
}

// The owner of every node, as `read_node` gives it.
Identity current_identity() { return {}; }

std::string working_folder() {
  return portable_path(
      filled_by([](wchar_t* buffer, DWORD size) { return GetCurrentDirectoryW(size, buffer); }));
}

unsigned host_cpu() {
#if defined(__x86_64__) || defined(_M_X64)
  return 62;
#elif defined(__aarch64__) || defined(_M_ARM64)
  return 183;
#else
  return 0;
#endif
}

// Those of `main` are in the ANSI code page, which loses most letters.
Strings program_arguments(int /*argc*/, char** /*argv*/) {
  auto* const parse =
      system_function<decltype(CommandLineToArgvW)>(L"shell32.dll", "CommandLineToArgvW");
  int count = 0;
  const std::unique_ptr<wchar_t*, decltype(&LocalFree)> wide(
      parse != nullptr ? parse(GetCommandLineW(), &count) : nullptr, LocalFree);
  if (!wide) throw std::system_error(windows_error(), "cannot read the command line");
  Strings arguments;
  for (const wchar_t* each : std::span(wide.get(), static_cast<size_t>(count))) {
    arguments.push_back(to_utf8(each));
  }
  return arguments;
}

std::string system_folder() { return portable_path(filled_by(GetSystemDirectoryW)); }
std::string windows_folder() { return portable_path(filled_by(GetSystemWindowsDirectoryW)); }

bool searches_path_for_dlls() {
  // No documented call tells. These two give the folders that LoadLibrary is about to search.
  auto* const get_folders =
      system_function<LONG WINAPI(const wchar_t*, ULONG, wchar_t**, wchar_t**)>(L"ntdll.dll",
                                                                                "LdrGetDllPath");
  auto* const release = system_function<void WINAPI(wchar_t*)>(L"ntdll.dll", "RtlReleasePath");
  wchar_t* found = nullptr;
  wchar_t* unused = nullptr;
  if (get_folders == nullptr || release == nullptr ||
      get_folders(L"any.dll", 0, &found, &unused) != 0 || found == nullptr) {
    return true;
  }
  const std::unique_ptr<wchar_t, decltype(release)> folders(found, release);
  // The Windows folder goes from the list along with PATH, which itself may be empty.
  return contains(split(lower(portable_path(folders.get())), ";"), lower(windows_folder()));
}

std::string parent_program_name() {
  const Handle snapshot(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0));
  const auto find_process = [&](DWORD id) -> std::optional<PROCESSENTRY32W> {
    PROCESSENTRY32W entry{};
    entry.dwSize = sizeof entry;
    for (BOOL more = Process32FirstW(snapshot.get(), &entry); more;
         more = Process32NextW(snapshot.get(), &entry)) {
      if (entry.th32ProcessID == id) return entry;
    }
    return std::nullopt;
  };
  const auto self = find_process(GetCurrentProcessId());
  if (!self || self->th32ParentProcessID == 0) return {};
  const auto parent = find_process(self->th32ParentProcessID);
  return parent ? lower(to_utf8(parent->szExeFile)) : "";
}

}  // namespace cuload::impl
