// What a check returns. Later releases add members at the end of these structs, and remove none.
#pragma once

#include <cuload/version.hpp>
#include <optional>
#include <string>
#include <vector>

namespace cuload {

enum class Severity { error, warning, note };

/// `incomplete`: no error was found, but something needed could not be judged at all.
enum class Status { pass, warn, incomplete, fail };

/// `files` runs no foreign code, `load` also opens the libraries and asks the driver, and
/// `compute` also runs work on each GPU.
enum class Level { files, load, compute };

/// The verdict on one layer of the stack.
enum class Health { ok, failed, unchecked };

/// What became of the need for a GPU. `absent`: the machine has none. `unusable`: it has one, and
/// the GPU, its driver or the access to it is at fault.
enum class GpuOutcome { unchecked, not_wanted, absent, unusable, usable };

struct Fix {
  std::string summary;
  std::string command;  ///< Runs as printed in the user's shell; empty where there is none.
  bool needs_root = false;
  bool downloads = false;
  std::string permanent;      ///< Keeps a change of the environment for later shells; may be empty.
  bool is_automatic = false;  ///< `run_check fix` can carry it out.
};

struct SearchedPlace {
  std::string folder;
  std::string origin;   ///< Why it was searched: "LD_LIBRARY_PATH", "conda", "ld.so.cache", ...
  std::string outcome;  ///< "not there", or why the copy there was passed over.
};

struct Finding {
  std::string code;  ///< Stable; `run_check explain CODE` describes it.
  Severity severity = Severity::error;
  std::string library;  ///< The library that cannot work because of this; may be empty.
  std::optional<int> device;
  std::string summary;
  std::vector<std::string> evidence;
  std::vector<Fix> fixes;                 ///< Alternatives, the least invasive first.
  std::vector<std::string> also_affects;  ///< Other libraries with the same cause and fix.
  std::string looked_for;                 ///< The file name that `searched` is about.
  std::vector<SearchedPlace> searched;
  std::string framework{};  ///< The one that it is about; empty where it is about none, or several.
  bool ignored = false;     ///< `run_check --ignore` has made it a note.
  std::string package{};    ///< The Python package that has to change, if it is about one.
};

struct DriverInfo {
  Version version;  ///< 535.104.05
  Version cuda;     ///< The newest CUDA it supports: the "driver API version".
  std::string path;
  std::string found_via;
  Health health = Health::unchecked;
};

struct DeviceInfo {
  int index = 0;
  std::string name;
  Version compute_capability;
  Health health = Health::unchecked;
  std::vector<std::string> verified;  ///< The steps of level `compute` that gave the right result.
};

struct LibraryInfo {
  std::string name;
  Version version;
  std::string path;  ///< Empty where no copy was found.
  std::string found_via;
  Health health = Health::unchecked;
  std::string framework{};  ///< The one that gets this copy, where frameworks were judged.
};

struct FrameworkInfo {
  std::string name;
  Version version;
  Version cuda;  ///< Not known for a build without CUDA.
  Health health = Health::unchecked;
};

/// A Python package that has to do with the GPU.
struct PackageInfo {
  std::string name;
  std::string version;  ///< As its record spells it, such as "0.0.29.post3".
  Health health = Health::unchecked;
};

struct Report {
  Status status = Status::incomplete;
  Level level = Level::load;
  std::string target;  ///< The program or framework that was judged; empty for stated needs.
  std::string loader;  ///< Whose search was followed: "cuload", "system" or a framework's name.
  Version cuda;        ///< The CUDA in use: the "runtime API version".
  DriverInfo driver;
  Health gpus = Health::unchecked;
  std::vector<DeviceInfo> devices;
  std::vector<LibraryInfo> libraries;
  std::vector<Finding> findings;  ///< The root cause first.
  std::vector<std::string> not_checked;
  std::vector<FrameworkInfo> frameworks{};
  GpuOutcome gpu_outcome = GpuOutcome::unchecked;
  std::string python{};  ///< The interpreter whose environment was examined; empty if none was.
  std::vector<PackageInfo> packages{};
  std::vector<LibraryInfo> tools{};  ///< With `run_check --build`: the compilers. Those that the
                                     ///< build does not take are unchecked.
  std::vector<std::string>
      build_settings{};  ///< With it, on a pass: the variables to build with, as NAME=VALUE.

  /// True for `pass` and `warn`.
  [[nodiscard]] bool ok() const noexcept {
    return status == Status::pass || status == Status::warn;
  }
};

/// The report as `run_check` prints it, without colour.
[[nodiscard]] std::string to_text(const Report& report);

/// The report as `run_check --format json` prints it.
[[nodiscard]] std::string to_json(const Report& report);

}  // namespace cuload
