// NVIDIA's libraries: their file names in each release, their parts, and the packages that hold
// them.
#pragma once

#include <cuload/version.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/platforms.hpp"
#include "support/text.hpp"

namespace cuload::impl {

/// A `toolkit` library is released with CUDA; an `addon` has releases of its own for several CUDAs.
enum class Role { driver, toolkit, addon };

/// What follows the stem of a file name over a range of CUDA releases. {X} and {Y} stand for CUDA's
/// major and minor.
struct Naming {
  Version first_cuda{9, 0};
  Version last_cuda{99, 99};
  std::string_view posix_suffix = {};    ///< lib<stem>.so.<suffix>
  std::string_view windows_suffix = {};  ///< <windows stem><suffix>.dll; "*" is any text.
};

/// A file that a library opens by name only when it first needs it.
struct Part {
  int major = 0;  ///< Of the releases that have it; 0 for all.
  std::string_view stem;
  std::string_view version_symbol = {};  ///< Exported data: patch, minor and major, a byte each.
  bool names_cuda = false;               ///< Its constants name the cuBLASLt of its CUDA.
  bool shows_gpu_code = false;           ///< Its GPU code stands for the library's.
  bool for_training = false;             ///< A program that only infers never opens it.
  bool optional = false;
};

/// Another library that this one opens by name for some of its work.
struct LibraryCompanion {
  int major;  ///< Of the releases that do; 0 for all.
  std::string_view library;
  bool aborts_without = false;
};

enum class VersionStyle {
  none,
  cuda_pointer,      ///< status f(int* version), as 1000 * major + 10 * minor
  property,          ///< status f(field, int* value)
  major_minor,       ///< status f(int* major, int* minor)
  coded_result,      ///< size_t f(), as 10000 (in old releases 1000) * major + 100 * minor + patch
  coded_pointer,     ///< status f(int* version), in the same code
  coded_int_result,  ///< int f(), in the same code
};

struct VersionCall {
  VersionStyle style = VersionStyle::none;
  const char* function = "";
  int first_major = 0;  ///< In older releases the call initialises the driver.
};

/// {X} and {Y} stand for CUDA's major and minor, {M} for the library's own major.
struct PackageNames {
  std::string_view wheel_folder = {};
  std::string_view pip = {};  ///< Without its -cu12.
  std::string_view conda = {};
  std::string_view apt = {};
  std::string_view dnf = {};
  std::string_view site_folder = {};  ///< In place of `wheel_folder`. {L} is lib or bin.
};

struct Library {
  std::string_view name;
  std::string_view title;
  Role role;
  std::string_view stem;
  std::string_view windows_stem;
  std::span<const Naming> namings;
  PackageNames packages = {};
  VersionCall version_call = {};
  std::span<const Part> parts = {};  ///< Each after those that it links to.
  std::span<const LibraryCompanion> companions = {};
  std::string_view shipped_with = {};  ///< It comes in that library's package, and must match it.
  std::string_view paddle_flag = {};   ///< Paddle's variable for its folder.
  std::string_view minor_symbol_prefix =
      {};  ///< It exports <prefix><major>_<minor> for each minor so far.
  bool has_gpu_code = false;
  std::string_view unversioned_prefix =
      {};  ///< Of its functions, where they have no symbol version.
  /// The file names of a library that a program has declared itself, in place of `namings`.
  std::span<const std::string_view> declared_files = {};

  /// For a library of the driver, what follows "libnvidia-" in the name of Ubuntu's package.
  std::string_view driver_part = "compute";
};

/// The driver first, then each library after those that it links to.
std::span<const Library> all_libraries();

/// In any case of letters. Null where there is none.
const Library* find_library(std::string_view name);

const Library& driver_library();
const Library& management_library();
const Library& runtime_library();

/// Returns the library whose package holds this one: cuBLAS for cuBLASLt, and for most, itself.
const Library& family_of(const Library& library);

/// Returns `site_folder` for this CUDA major, which may be a pattern.
std::string site_folder_of(const Library& library, const Platform& platform, std::string_view cuda);

/// CULOAD_CUDNN_DIR
std::string override_variable(const Library& library);

/// Returns the names that the library has under this CUDA, newest first. `major` is the library's
/// own. Whatever is not known of `cuda`, and a `major` of -1, match every release. A DLL's is in
/// lower case.
Strings file_names(const Library& library, Version cuda, int major = -1,
                   const Platform& platform = linux_platform);

/// Returns the CUDA majors, newest first, under which the library's name ends in this major.
std::vector<int> cuda_majors_of(const Library& library, int major);

std::vector<const Part*> parts_of(const Library& library, int major);
std::string part_file_name(const Part& part, Version suffix,
                           const Platform& platform = linux_platform);

/// What a name such as libcudnn_ops.so.9.10.2 or cudart64_110.dll says.
struct KnownFile {
  const Library* library;
  const Part* part;  ///< Null for the main file.
  Version suffix;    ///< As it is on Linux. Not known for a bare libx.so.

  /// Returns the major of its soname, or -1 where the name does not give it. The real files of the
  /// driver and of CUPTI have other numbers, as in libcuda.so.595.45.04 and libcupti.so.2025.2.1.
  [[nodiscard]] int major() const { return suffix.major < 100 ? suffix.major : -1; }
};
std::optional<KnownFile> identify(std::string_view file_name);

/// Returns whether a file of this name is a shared library of any kind.
bool is_library_name(std::string_view file_name);

}  // namespace cuload::impl
