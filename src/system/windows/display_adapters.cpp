// Asks what Device Manager would show, which needs no driver of NVIDIA's.
#include <charconv>

#include "system/host.hpp"
#include "system/windows/win32.hpp"
// After windows.h, which they need.
#include <cfgmgr32.h>
#include <setupapi.h>

namespace cuload::impl {
namespace {

constexpr std::string_view nvidia_prefix = R"(PCI\VEN_10DE&DEV_)";
/// A GPU's sound and USB functions have other classes. One without outputs is 0302, not 0300.
constexpr std::string_view display_class = "CC_03";

#define CULOAD_IMPORT(member, dll, name) \
  decltype(name)* const member = system_function<decltype(name)>(dll, #name)

class PciDevices {
 public:
  PciDevices() {
    if (open_ && close_ && enumerate_ && get_property_ && get_status_ && get_value_) {
      set_ = open_(nullptr, L"PCI", nullptr, DIGCF_ALLCLASSES | DIGCF_PRESENT);
    }
  }
  PciDevices(const PciDevices&) = delete;
  PciDevices& operator=(const PciDevices&) = delete;
  ~PciDevices() {
    if (set_ != INVALID_HANDLE_VALUE) close_(set_);
  }

  /// Moves to the next device, which the calls below then describe.
  bool next() {
    device_.cbSize = sizeof device_;
    return set_ != INVALID_HANDLE_VALUE && enumerate_(set_, index_++, &device_);
  }

  /// The strings of a list stay separated by NUL.
  std::string property(DWORD which) {
    wchar_t value[2048];
    DWORD size = 0;
    if (!get_property_(set_, &device_, which, nullptr, reinterpret_cast<BYTE*>(value), sizeof value,
                       &size)) {
      return {};
    }
    return std::string(trim(to_utf8({value, size / sizeof(wchar_t)}), std::string_view("\0", 1)));
  }

  std::string driver_value(const wchar_t* name) {
    const std::string driver = property(SPDRP_DRIVER);
    const std::wstring key = to_wide(R"(SYSTEM\CurrentControlSet\Control\Class\)" + driver);
    wchar_t value[256];
    DWORD size = sizeof value;
    const bool found = !driver.empty() && get_value_(HKEY_LOCAL_MACHINE, key.c_str(), name,
                                                     RRF_RT_REG_SZ, nullptr, value, &size) == 0;
    return found ? to_utf8(value) : "";
  }

  [[nodiscard]] unsigned problem() const {
    ULONG status = 0;
    ULONG problem = 0;
    const bool known = get_status_(&status, &problem, device_.DevInst, 0) == CR_SUCCESS;
    return known && (status & DN_HAS_PROBLEM) != 0 ? problem : 0;
  }

 private:
  CULOAD_IMPORT(open_, L"setupapi.dll", SetupDiGetClassDevsW);
  CULOAD_IMPORT(close_, L"setupapi.dll", SetupDiDestroyDeviceInfoList);
  CULOAD_IMPORT(enumerate_, L"setupapi.dll", SetupDiEnumDeviceInfo);
  CULOAD_IMPORT(get_property_, L"setupapi.dll", SetupDiGetDeviceRegistryPropertyW);
  CULOAD_IMPORT(get_status_, L"cfgmgr32.dll", CM_Get_DevNode_Status);
  CULOAD_IMPORT(get_value_, L"advapi32.dll", RegGetValueW);

  HDEVINFO set_ = INVALID_HANDLE_VALUE;
  DWORD index_ = 0;
  SP_DEVINFO_DATA device_{};
};

}  // namespace

std::vector<DisplayAdapter> display_adapters() {
  std::vector<DisplayAdapter> adapters;
  for (PciDevices devices; devices.next();) {
    const std::string ids = upper(devices.property(SPDRP_HARDWAREID));
    if (!ids.starts_with(nvidia_prefix) ||
        !has_text(ids + upper(devices.property(SPDRP_COMPATIBLEIDS)), display_class)) {
      continue;
    }
    DisplayAdapter adapter{devices.property(SPDRP_DEVICEDESC),
                           devices.driver_value(L"DriverVersion"),
                           devices.driver_value(L"ProviderName"), 0, devices.problem()};
    std::from_chars(ids.data() + nvidia_prefix.size(), ids.data() + ids.size(), adapter.device_id,
                    16);
    adapters.push_back(std::move(adapter));
  }
  return adapters;
}

}  // namespace cuload::impl
