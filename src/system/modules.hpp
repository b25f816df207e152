// Shared libraries in this process. None is ever unloaded: CUDA does not survive it.
#pragma once

#include <string>
#include <vector>

namespace cuload::impl {

class Module {
 public:
  Module() = default;

  /// Binds every symbol at once. They join the global scope only if `is_global`. Check `is_open()`.
  /// On Windows the error reads "<path>: error <number>: <message>".
  static Module open(const std::string& path, bool is_global = false);

  [[nodiscard]] void* handle() const { return handle_; }
  [[nodiscard]] bool is_open() const { return handle_ != nullptr; }

  /// Returns what the system's loader said, where the module is not open.
  [[nodiscard]] const std::string& error() const { return error_; }

  /// Returns null where there is no such symbol.
  [[nodiscard]] void* symbol(const char* name) const;

  template <class Signature>
  [[nodiscard]] Signature* function(const char* name) const {
    return reinterpret_cast<Signature*>(symbol(name));
  }

 private:
  void* handle_ = nullptr;
  std::string error_;
};

struct MappedModule {
  std::string path;
  std::string soname;                   ///< On Windows, the file's name in lower case.
  std::vector<std::string> versions{};  ///< The symbol versions that it defines.
};

/// Returns the libraries now in the process, in the order in which they were loaded.
std::vector<MappedModule> mapped_modules();

struct Definition {
  void* address = nullptr;
  const char* file = "";
};

/// Returns the first definition in the global scope, unless it is this module's own. Windows has no
/// such scope.
Definition global_definition(const char* name);

std::string program_path();

/// Returns the program or shared library that this copy of cuload is linked into.
std::string own_module_path();

}  // namespace cuload::impl
