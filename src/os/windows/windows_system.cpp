#include "os/windows_system.h"

#include "os/windows/registry.h"
// They need windows.h first, and the keys of properties are defined only after initguid.h.
#include <initguid.h>
//
#include <cfgmgr32.h>
#include <devpkey.h>
#include <setupapi.h>
#include <winevt.h>

namespace rocmcheck {
namespace {

// One entry of SetupAPI's list.
struct ListedDevice {
  HDEVINFO list;
  SP_DEVINFO_DATA data{.cbSize = sizeof(SP_DEVINFO_DATA)};

  std::optional<uint32_t> number(const DEVPROPKEY& key) {
    uint32_t value = 0;
    DEVPROPTYPE type = 0;
    auto* bytes = reinterpret_cast<BYTE*>(&value);
    if (SetupDiGetDevicePropertyW(list, &data, &key, &type, bytes, sizeof value, nullptr, 0) == 0) return std::nullopt;
    return value;
  }

  // The items of a list are separated by NULs.
  std::string words(DWORD property) {
    return narrow(text_from([&](wchar_t* out, DWORD size) {
      DWORD used = 0;
      auto* bytes = reinterpret_cast<BYTE*>(out);
      const bool is_read = SetupDiGetDeviceRegistryPropertyW(list, &data, property, nullptr, bytes, size, &used) != 0;
      return is_read ? used / DWORD{sizeof(wchar_t)} : 0;
    }));
  }

  std::string word(DWORD property) { return split(words(property), '\0').front(); }

  // One without a driver has no class, but its hardware's class code still tells.
  bool is_display_controller() {
    constexpr std::string_view kDisplayClass = "{4d36e968-e325-11ce-bfc1-08002be10318}";
    return lower(word(SPDRP_CLASSGUID)) == kDisplayClass || has_text(words(SPDRP_HARDWAREID), "&CC_03");
  }

  DisplayAdapter describe() {
    std::array<wchar_t, MAX_DEVICE_ID_LEN> id{};
    SetupDiGetDeviceInstanceIdW(list, &data, id.data(), id.size(), nullptr);
    // The rest of an instance id can hold the card's serial number.
    const std::string instance = narrow(id.data());
    DisplayAdapter adapter{.hardware_id = instance.substr(0, instance.rfind('\\')),
                           .name = word(SPDRP_DEVICEDESC),
                           .service = word(SPDRP_SERVICE),
                           .problem = number(DEVPKEY_Device_ProblemCode).value_or(0)};
    const auto bus = number(DEVPKEY_Device_BusNumber);
    const auto address = number(DEVPKEY_Device_Address);
    if (bus && address) adapter.address = PciAddress{*bus >> 8U, *bus & 0xffU, *address >> 16U, *address & 0xffffU};

    HKEY opened = SetupDiOpenDevRegKey(list, &data, DICS_FLAG_GLOBAL, 0, DIREG_DRV, KEY_QUERY_VALUE);
    if (opened == INVALID_HANDLE_VALUE) return adapter;
    const RegistryKey driver(opened, RegCloseKey);
    adapter.driver_version = registry_value(opened, "DriverVersion").value_or("");
    adapter.adrenalin_version = registry_value(opened, "RadeonSoftwareVersion").value_or("");
    adapter.memory_bytes =
        parse_number<uint64_t>(registry_value(opened, "HardwareInformation.qwMemorySize").value_or(""));
    return adapter;
  }
};

std::string xml_of(EVT_HANDLE event) {
  const std::wstring xml = text_from([&](wchar_t* out, DWORD size) {
    DWORD used = 0;
    DWORD properties = 0;
    const bool is_rendered = EvtRender(nullptr, event, EvtRenderEventXml, size, out, &used, &properties) != 0;
    return is_rendered ? used / DWORD{sizeof(wchar_t)} : 0;
  });
  return split(narrow(xml), '\0').front();
}

class LiveWindows : public WindowsSystem {
 public:
  std::vector<DisplayAdapter> display_adapters() const override {
    std::vector<DisplayAdapter> adapters;
    ListedDevice device{SetupDiGetClassDevsW(nullptr, L"PCI", nullptr, DIGCF_ALLCLASSES | DIGCF_PRESENT)};
    if (device.list == INVALID_HANDLE_VALUE) return adapters;
    for (DWORD index = 0; SetupDiEnumDeviceInfo(device.list, index, &device.data) != 0; ++index) {
      if (device.is_display_controller()) adapters.push_back(device.describe());
    }
    SetupDiDestroyDeviceInfoList(device.list);
    return adapters;
  }

  Environment registry_values(const std::string& key) const override {
    const auto opened = open_key(key, KEY_QUERY_VALUE);
    return opened ? values_of(opened->get()) : Environment{};
  }

  std::optional<Strings> system_events(const std::string& xpath, size_t most) const override {
    constexpr DWORD kPatienceMilliseconds = 5000;
    EVT_HANDLE query =
        EvtQuery(nullptr, L"System", wide(xpath).c_str(), EvtQueryChannelPath | EvtQueryReverseDirection);
    if (query == nullptr) return std::nullopt;
    Strings events;
    EVT_HANDLE event = nullptr;
    DWORD count = 0;
    while (events.size() < most && EvtNext(query, 1, &event, kPatienceMilliseconds, 0, &count) != 0) {
      events.push_back(xml_of(event));
      EvtClose(event);
    }
    const bool is_whole = events.size() == most || GetLastError() == ERROR_NO_MORE_ITEMS;
    EvtClose(query);
    if (!is_whole && events.empty()) return std::nullopt;
    return events;
  }

  CommitLimit commit_limit() const override {
    MEMORYSTATUSEX status{.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return {status.ullTotalPhys, status.ullTotalPageFile};
  }

  std::string windows_folder() const override {
    return plain_path(text_from([](wchar_t* out, DWORD size) { return GetSystemWindowsDirectoryW(out, size); }));
  }
};

}  // namespace

const WindowsSystem* this_windows() {
  static const LiveWindows system;
  return &system;
}

}  // namespace rocmcheck
