// Does what needs a process of its own. The first argument says what.
#include <cstdio>
#include <cstdlib>

#include "system/files.hpp"
#include "system/modules.hpp"
#include "system/process.hpp"
#include "system/windows/win32.hpp"

using namespace cuload::impl;

namespace {

void print(const std::string& line) { std::fputs((line + "\n").c_str(), stdout); }

/// Opens top.dll from the working folder given, and says where each link of the chain came from.
void open_chain(const std::string& path, const std::string& from) {
  SetCurrentDirectoryW(native_path(from).c_str());
  const Module top = Module::open(path);
  print(top.is_open() ? text("depth {}", top.function<int()>("top")()) : top.error());
  for (const MappedModule& module : mapped_modules()) {
    print(text("{} is {}", module.soname, module.path));
  }
}

/// The other end of `run_child`.
int serve(const std::string& how, const std::string& argument) {
  const ParentChannel parent;
  const std::string request = parent.request();
  print("noise");
  parent.send(request);
  if (how == "hang") {
    parent.send(std::to_string(GetCurrentProcessId()));
    Sleep(INFINITE);
  }
  if (how == "crash") {
    *static_cast<volatile int*>(VirtualAlloc(nullptr, 1, MEM_RESERVE, PAGE_NOACCESS)) = 1;
  }
  if (how == "flood") print(std::string(1'000'000, 'x') + "end");
  if (how == "variable") parent.send(current_variable(argument.c_str()));
  if (how == "input") parent.send(read_input("-", 100).value_or("too much"));
  return how == "exit" ? static_cast<int>(std::stoul(argument, nullptr, 0)) : 0;
}

/// Is killed while its own child hangs.
void abandon_child() {
  run_child({program_path(), "serve", "hang", ""}, current_environment(), "",
            std::chrono::minutes(5), [](std::string_view id) {
              if (id.empty()) return;
              write_atomically("/dev/stdout", id);
              TerminateProcess(GetCurrentProcess(), 0);
            });
}

int run(const std::string& verb, const Strings& rest) {
  if (verb == "serve") return serve(rest.at(0), rest.at(1));
  if (verb == "abandon") abandon_child();
  if (verb == "open") open_chain(rest.at(0), rest.at(1));
  if (verb == "echo") print(join(rest, "|"));
  if (verb == "variable") print(current_variable(rest.at(0).c_str()));
  if (verb == "parent") print(parent_program_name());
  if (verb == "cat") write_atomically("/dev/stdout", read_input("-", 100).value_or("too much"));
  if (verb == "restrict") {
    SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    print(text("{}", searches_path_for_dlls()));
  }
  if (verb == "exec") {
    Environment environment = current_environment();
    environment["PATH"] = rest.at(0);
    const std::error_code error = replace_process({rest.begin() + 1, rest.end()}, environment);
    print(error == std::errc::no_such_file_or_directory ? "not found"
                                                        : text("error {}", error.value()));
  }
  return verb == "exit" ? std::stoi(rest.at(0)) : 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    prepare_console();
    const Strings arguments = program_arguments(argc, argv);
    return run(arguments.at(1), {arguments.begin() + 2, arguments.end()});
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return EXIT_FAILURE;
  }
}
