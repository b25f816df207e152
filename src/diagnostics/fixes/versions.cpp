#include "diagnostics/fixes/versions.hpp"

#include "catalog/releases.hpp"
#include "machine/hardware.hpp"
#include "search/release.hpp"

namespace cuload::impl {

bool is_past_tables(Version driver) { return driver.major > all_toolkits().back().driver.major; }

Version driver_version(const Context& context) {
  const Resolved* driver = context.found.find(driver_library());
  const bool usable = driver != nullptr && !driver->files.empty();
  for (const Version version :
       {usable ? version_of(context.machine, driver->path) : Version{},
        context.machine.observed.driver_version, kernel_module_version(context.machine)}) {
    if (version.known()) return version;
  }
  return {};
}

Version driver_cuda(const Context& context) {
  const Resolved* driver = context.found.find(driver_library());
  const Observations& observed = context.machine.observed;
  // What a driver that is about to be replaced says of itself does not count.
  const bool answered = driver != nullptr && !driver->files.empty() && observed.driver_cuda.known();
  const Version version = driver_version(context);
  // The tables cannot say how far a driver reaches that came after them.
  if (is_past_tables(version) && (!answered || observed.assumed)) return {};
  return answered ? observed.driver_cuda : cuda_of_driver(version);
}

Version found_version(const Context& context, std::string_view name) {
  const Resolved* resolved = context.found.find(*find_library(name));
  return resolved != nullptr && !resolved->files.empty()
             ? version_of(context.machine, resolved->path)
             : Version{};
}

Version runtime_version(const Context& context) {
  const Version found = found_version(context, runtime_library().name);
  const Version version = found.minor >= 0 ? found : context.found.cuda;
  return {version.major, version.minor};
}

}  // namespace cuload::impl
