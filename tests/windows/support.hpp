// Folders, files and commands for the tests on Windows.
#pragma once

#include <string>
#include <string_view>

#include "system/process.hpp"

namespace cuload::testing {

using namespace impl;  // NOLINT(google-build-using-namespace): tests are written in its terms.

/// A folder that is removed with all that is in it. Its name has a space, and letters that no one
/// code page has.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  [[nodiscard]] const std::string& root() const { return root_; }
  [[nodiscard]] std::string at(std::string_view path) const;

  // Each of these makes the folders above the path.
  void write(std::string_view path, std::string_view contents) const;
  void copy(std::string_view path, const std::string& from) const;

  void remove(std::string_view path) const;

 private:
  std::string root_;
};

/// A relative path that takes any folder past MAX_PATH.
std::string deep_folders();

std::string read_file(const std::string& path);

/// A file of this build, such as "bin/run_check.exe".
std::string built(std::string_view path);

std::string with_backslashes(const std::string& path);

struct Ran {
  unsigned long exit_code;
  std::string output;  ///< Of both streams.
};

/// Runs in this process's environment with these changes, and reads `input` from a pipe.
Ran run(const Strings& command, Environment changes = {}, std::string_view input = {});

/// `run` for a line as it is typed into cmd.
Ran run_in_cmd(const std::string& line, const Environment& changes);

/// `run` for child.exe, whose first argument says what it does.
Ran run_helper(Strings arguments, const Environment& changes = {}, std::string_view input = {});

}  // namespace cuload::testing
