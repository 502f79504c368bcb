#include "base/lists.h"
#include "probes/machine.h"
#include "probes/permissions.h"
#include "probes/system_packages.h"
#include "probes/text_files.h"
#include "probes/topology.h"

namespace rocmcheck {
namespace {

std::optional<Dkms> probe_dkms(const Host& host, const std::string& kernel) {
  const Strings versions = filtered(host.list("/var/lib/dkms/amdgpu").value_or(Strings{}),
                                    [](const std::string& name) { return Version::parse(name).has_value(); });
  if (versions.empty()) return std::nullopt;
  Dkms dkms{.version = std::ranges::max(versions, {}, &Version::parse)};
  for (const char* pattern : {"updates/dkms/amdgpu.ko*", "extra/amdgpu.ko*", "updates/amdgpu.ko*"}) {
    for (const auto& module : host.glob_in(path_in("/lib/modules", kernel), pattern)) dkms.module = module;
  }
  if (dkms.module.empty()) {
    const auto errors = matching_lines(host, {text("/var/lib/dkms/amdgpu/{}/build/make.log", dkms.version)},
                                       [](const std::string& line) { return has_text(lower(line), "error"); });
    if (!errors.empty()) dkms.build_error = errors.front();
  }
  return dkms;
}

// The package's fourth number is the release: 60204 is 6.2.4, and 30100100 is 30.10.1.
std::optional<Version> amd_release(const Host& host) {
  const int number = Version::parse(debian_package_version(host, "amdgpu-dkms")).value_or(Version()).part(3);
  const int packed = number >= 10'000'000 ? number / 100 : number;
  if (packed < 10'000) return std::nullopt;
  return Version{packed / 10'000, packed / 100 % 100, packed % 100};
}

bool has_secure_boot(const Host& host) {
  // Four bytes of attributes come before the value.
  const std::string variable =
      host.read("/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c").value_or("");
  return variable.size() > 4 && variable[4] == 1;
}

void read_module_options(const Host& host, Driver& driver) {
  const Strings files = glob_all(host, {"/etc/modprobe.d/*.conf", "/usr/lib/modprobe.d/*.conf"});
  const auto is_relevant = [](const std::string& line) { return has_text(line, "amdgpu") || has_text(line, "ttm"); };
  for (const SourceLine& line : matching_lines(host, files, is_relevant)) {
    const std::string words = join(tokens(line.content), " ");
    if (matches_any(
            {"blacklist amdgpu", "install amdgpu */false", "install amdgpu */true", "options amdgpu *modeset=0*"},
            words)) {
      driver.blacklists.push_back(line);
    }
    if (matches_any({"options ttm *", "options amdttm *"}, words)) driver.ttm_options.push_back(line);
  }
}

}  // namespace

Strings probe_firmware_packages(const Host& host) {
  Strings found;
  for (const char* name : {"linux-firmware", "firmware-amd-graphics", "amdgpu-dkms-firmware"}) {
    if (const std::string version = debian_package_version(host, name); !version.empty())
      found.push_back(text("{} {}", name, version));
  }
  return found;
}

Driver probe_driver(const Host& host, const System& system, const Process& process) {
  const std::string module = "/sys/module/amdgpu";
  Driver driver{.has_topology = host.is_folder(kTopologyNodes),
                .version = host.read_text(module + "/version"),
                .dkms = probe_dkms(host, system.kernel),
                .secure_boot = has_secure_boot(host),
                .kfd = probe_device_file(host, process, "/dev/kfd")};
  driver.loaded = host.is_folder(module) || host.is_folder("/sys/bus/pci/drivers/amdgpu") || driver.has_topology;
  driver.built_in = host.is_folder(module) && !host.exists(module + "/initstate");
  if (!driver.version.empty()) driver.release = amd_release(host);
  for (const char* name : {"noretry", "bad_page_threshold", "cwsr_enable", "ppfeaturemask"}) {
    if (const auto value = host.read(text("{}/parameters/{}", module, name))) driver.parameters[name] = trim(*value);
  }
  for (const char* name : {"ttm", "amdttm"}) {
    if (host.is_folder(path_in("/sys/module", name))) driver.ttm_module = name;
  }
  read_module_options(host, driver);
  return driver;
}

}  // namespace rocmcheck
