// Which releases of CUDA, the driver and cuDNN work with each other and with which GPUs.
#pragma once

#include <cuload/version.hpp>
#include <span>
#include <string>
#include <string_view>

#include "catalog/platforms.hpp"

namespace cuload::impl {

struct Toolkit {
  Version cuda;
  Version driver;  ///< The Linux driver that it came with: the first with all its features.
  Version ptx{};   ///< The newest PTX ISA that it writes, and that its driver compiles.
};

/// Oldest first.
std::span<const Toolkit> all_toolkits();

/// Returns the newest known release of that major, or the major's first where it is past the
/// tables.
Version last_release_of(int cuda_major);

/// Replaces {X} and {Y} with CUDA's major and minor.
std::string with_cuda(std::string_view pattern, Version cuda);

/// Returns the oldest driver on which this CUDA runs at all. Not known past the tables.
Version least_driver_for(Version cuda, const Platform& platform = linux_platform);

/// Returns the newest CUDA that a driver supports.
Version cuda_of_driver(Version driver);

/// Returns the newest PTX ISA that a driver for this CUDA compiles. Not known past the tables.
Version ptx_of_driver(Version driver_cuda);

/// From CUDA 11 on, a driver runs every minor of the majors that it knows.
bool driver_runs(Version driver_cuda, Version cuda);

struct Architecture {
  Version capability;
  std::string_view name;
  Version first_cuda;
  Version last_cuda{};  ///< Not known while it is still supported.
  bool is_tegra = false;
  int last_driver_branch = 0;
};

/// From this major on, Jetsons run the same libraries as Arm servers, which have desktop cubins.
inline constexpr int first_cuda_shared_with_tegra = 13;

/// Returns null for a compute capability that the tables do not have.
const Architecture* find_architecture(Version capability);

/// Returns the last branch of the driver that runs such GPUs; 0 while the newest does.
int last_driver_branch(Version capability);

/// Returns whether this CUDA has dropped GPUs of this compute capability.
bool has_dropped(Version cuda, Version capability);

/// The GPUs that a range of a library's releases supports, whatever code the files hold.
struct GpuSupport {
  std::string_view library;
  Version first;
  Version before;
  int cuda_major = 0;  ///< 0 for all.
  Version least_capability;
  /// On newer GPUs it fails; 0 where its PTX is compiled for them.
  int newest_capability_major = 0;
  Version last_for_older_gpus{};
};
const GpuSupport* find_gpu_support(std::string_view library, Version version, int cuda_major);

/// A range of releases with a documented defect, and when that defect matters.
struct BadRelease {
  std::string_view library;
  Version first;
  Version fixed_in;
  std::string_view defect;
  std::string_view source;
  std::string_view with_library = {};
  Version with_version{};  ///< Or newer.
  size_t least_gpus = 0;
  Version first_capability{};
  Version before_capability{};
};
std::span<const BadRelease> bad_releases();

}  // namespace cuload::impl
