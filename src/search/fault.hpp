// Why a loader did not get a usable file.
#pragma once

#include <cuload/version.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "catalog/findings.hpp"
#include "support/text.hpp"

namespace cuload::impl {

inline constexpr std::string_view preload_variable = "LD_PRELOAD";

enum class OriginKind {
  none,
  loaded,
  api,
  preload,
  rpath,
  runpath,
  cache,
  system,
  full_path,
  same_install,
  wheel,
  // For these, the detail is a variable's name.
  override_variable,
  framework_flag,
  search_path,
  other_variable,
  near_variable,
  // For this, the detail is the name of an environment module.
  module,
  // For this, the detail is the whole label.
  other,
};

/// Why a folder is searched. Code tests the kind, and people read the label.
struct Origin {
  Origin(OriginKind its_kind = OriginKind::none, std::string_view its_detail = {})
      : kind(its_kind), detail(its_detail) {}
  Origin(const char* label) : Origin(OriginKind::other, label) {}

  [[nodiscard]] bool is(OriginKind other) const { return kind == other; }
  [[nodiscard]] bool is_known() const { return kind != OriginKind::none; }
  [[nodiscard]] std::string label() const;

  OriginKind kind;
  std::string detail;
};

/// A folder to look in, and why.
struct SearchFolder {
  std::string folder{};
  Origin origin{};
  bool named_by_user = false;
};

enum class FaultKind {
  absent,
  part_missing,
  corrupt,
  wrong_architecture,
  unreadable,
  untrusted,
  unresponsive,
  wrong_library,
  wrong_major,
  stub,
  other_cuda,
  too_old,
  mixed,
  symbol_missing,
  cxx_runtime_too_old,
  glibc_too_old,
  executable_stack,
  cpu_feature,
  not_the_override,
  kernel_mismatch,
  compat_stale,
  compat_unsupported,
  wsl_linux_driver,
  path_ignored,
};

struct Fault {
  FaultKind kind = FaultKind::absent;
  std::string name{};      ///< The file name that was wanted.
  std::string file{};      ///< The file at fault; empty where there is none.
  std::string reason{};    ///< Completes a sentence that starts with the file: "is empty".
  std::string asked_by{};  ///< The file that needs it.
  SearchFolder place{};
  Version least_version{};     ///< The oldest release that would do, where that can be told.
  bool tolerable = false;      ///< It loads, so it is taken where there is no better copy.
  bool hazardous = false;      ///< Loading it would crash or hang the process.
  bool seen_by_probe = false;  ///< The files do not show it, so no loader would pass the copy over.

  [[nodiscard]] std::string sentence() const {
    return text("{} {}", file.empty() ? name : file, reason);
  }
};

/// Returns the finding that a fault gives where nothing more is known.
Code code_of(FaultKind kind);

/// Returns whether the file is whole, so that with a suitable copy behind it, it only shadows that
/// one.
bool is_valid_copy(FaultKind kind);

/// One place that a loader looked in.
struct Attempt {
  SearchFolder place;
  std::string path{};  ///< Empty where nothing was there.
  std::optional<Fault> fault{};
};

}  // namespace cuload::impl
