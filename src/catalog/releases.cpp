#include "catalog/releases.hpp"

#include "support/lists.hpp"
#include "support/text.hpp"

namespace cuload::impl {
namespace {

/// Minor-version compatibility: the floor for a whole major.
struct DriverFloor {
  int cuda_major;
  Version on_linux;
  Version on_windows;
};

#include "data/architectures.inc"
#include "data/bad_releases.inc"
#include "data/cuda_releases.inc"

const Toolkit* find_toolkit(Version cuda) {
  return first_where(toolkits, [&](const Toolkit& each) {
    return each.cuda == Version{cuda.major, cuda.minor};
  });
}

}  // namespace

std::span<const Toolkit> all_toolkits() { return toolkits; }

Version last_release_of(int cuda_major) {
  Version last{cuda_major, 0};
  for (const Toolkit& toolkit : toolkits) {
    if (toolkit.cuda.major == cuda_major) last = toolkit.cuda;
  }
  return last;
}

std::string with_cuda(std::string_view pattern, Version cuda) {
  if (!has_text(pattern, "{")) return std::string(pattern);
  return replace_all(replace_all(std::string(pattern), "{X}", std::to_string(cuda.major)), "{Y}",
                     std::to_string(cuda.minor));
}

Version least_driver_for(Version cuda, const Platform& platform) {
  const bool on_windows = platform.loader == LoaderKind::windows;
  for (const DriverFloor& floor : driver_floors) {
    if (floor.cuda_major == cuda.major) return on_windows ? floor.on_windows : floor.on_linux;
  }
  const Toolkit* toolkit = on_windows ? nullptr : find_toolkit(cuda);
  return toolkit != nullptr ? toolkit->driver : Version{};
}

Version cuda_of_driver(Version driver) {
  Version cuda;
  for (const Toolkit& toolkit : toolkits) {
    if (toolkit.driver.major <= driver.major) cuda = toolkit.cuda;
  }
  return cuda;
}

Version ptx_of_driver(Version driver_cuda) {
  const Toolkit* toolkit = find_toolkit(driver_cuda);
  return toolkit != nullptr ? toolkit->ptx : Version{};
}

bool driver_runs(Version driver_cuda, Version cuda) {
  return cuda.major >= 11 ? driver_cuda.major >= cuda.major
                          : driver_cuda >= Version{cuda.major, cuda.minor};
}

const Architecture* find_architecture(Version capability) {
  return first_where(architectures,
                     [&](const Architecture& each) { return each.capability == capability; });
}

int last_driver_branch(Version capability) {
  const Architecture* architecture = find_architecture(capability);
  return architecture != nullptr ? architecture->last_driver_branch : 0;
}

bool has_dropped(Version cuda, Version capability) {
  const Architecture* architecture = find_architecture(capability);
  return architecture != nullptr && architecture->last_cuda.known() &&
         cuda.major > architecture->last_cuda.major;
}

const GpuSupport* find_gpu_support(std::string_view library, Version version, int cuda_major) {
  return first_where(gpu_support, [&](const GpuSupport& row) {
    return row.library == library && version >= row.first && version < row.before &&
           (row.cuda_major == 0 || row.cuda_major == cuda_major);
  });
}

std::span<const BadRelease> bad_releases() { return known_bad_releases; }

}  // namespace cuload::impl
