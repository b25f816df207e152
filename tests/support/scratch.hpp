// Folders, files and commands for tests.
#pragma once

#include <string>
#include <string_view>

#include "support/text.hpp"
#include "system/host.hpp"

namespace cuload::testing {

using namespace impl;  // NOLINT(google-build-using-namespace): tests are written in its terms.

/// A folder that is removed with all that is in it. Paths are relative to it, with or without a
/// slash.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const std::string& root() const { return root_; }
  [[nodiscard]] std::string at(std::string_view path) const;

  // Each of these replaces what is there, and makes the folders above it.
  void write(std::string_view path, std::string_view contents) const;
  void copy(std::string_view path, const std::string& from) const;
  void link(std::string_view path, const std::string& target) const;
  void pipe(std::string_view path) const;
  void folder(std::string_view path) const;
  void remove(std::string_view path) const;

  void set_mode(std::string_view path, unsigned mode) const;
  [[nodiscard]] std::string read(std::string_view path) const;

 private:
  [[nodiscard]] std::string vacant(std::string_view path) const;

  std::string root_;
};

std::string read_file(const std::string& path);

struct Ran {
  int exit_code;  ///< 128 and the signal's number, where one ended it.
  std::string output;
  std::string errors;
};

/// Runs in exactly this environment, and this PATH unless it gives another.
Ran run(const Strings& command, Environment environment = {});

/// A program or library of this build, such as "bin/run_check".
std::string built(std::string_view path);

/// Root may read anything, so a test of permissions gives that up while this lives.
class AsOrdinaryUser {
 public:
  AsOrdinaryUser();
  AsOrdinaryUser(const AsOrdinaryUser&) = delete;
  AsOrdinaryUser& operator=(const AsOrdinaryUser&) = delete;
  ~AsOrdinaryUser();

 private:
  bool was_root_;
};

}  // namespace cuload::testing
