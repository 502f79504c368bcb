#include "probes/windows/installs.h"

#include "os/windows_system.h"
#include "probes/windows/machine.h"

namespace rocmcheck {
namespace {

Strings hip_sdk_folders(const Host& host) {
  const Environment folders = host.windows()->registry_values(R"(HKLM\SOFTWARE\Microsoft\Windows\CurrentVersion)");
  const Strings programs = windows_path_list(value_or_empty(folders, "ProgramFilesDir"));
  Strings found = programs.empty() ? Strings{} : host.glob_in(programs.front(), "AMD/ROCm/*/bin");
  std::ranges::sort(found, std::greater(), [](const auto& bin) { return Version::parse(file_name(parent_of(bin))); });
  return found;
}

// AMD's first wheels for Radeon call themselves 0.1.dev0, and there only PyTorch knows the release.
std::optional<Version> version_of_wheels(const Host& host, const std::string& site, const std::optional<Torch>& torch) {
  std::optional<Version> newest;
  for (const auto& metadata : host.glob_in(site, "rocm_sdk_core-*.dist-info"))
    newest = std::max(newest, Version::parse(split(file_name(metadata), '-').at(1)));
  if (newest >= Version{1}) return newest;
  return torch ? torch->rocm : std::nullopt;
}

// The version of HIP's file is the driver's or the build's, and no release of ROCm.
RocmInstall windows_install_at(const Host& host, const std::string& folder, const std::optional<Torch>& torch) {
  const std::string prefix = parent_of(folder);
  RocmInstall install{.library_folder = folder, .has_space_in_path = has_text(folder, " ")};
  if (lower(folder) == lower(system_folder(host))) {
    install.kind = InstallKind::driver;
  } else if (file_name(prefix).starts_with("_rocm_sdk_")) {
    install.kind = InstallKind::pip;
    install.version = version_of_wheels(host, parent_of(prefix), torch);
  } else if (torch && folder == torch->library_folder) {
    install.kind = InstallKind::wheel;
    install.version = torch->rocm;
  } else if (lower(parent_of(prefix)).ends_with("/amd/rocm")) {
    install.kind = InstallKind::hip_sdk;
    install.version = Version::parse(file_name(prefix));
  } else {
    if (host.is_folder(path_in(prefix, "share/therock"))) install.kind = InstallKind::therock;
    install.version = Version::parse(host.read_text(path_in(prefix, ".info/version")));
  }
  return install;
}

}  // namespace

// Asking for each name is far faster than listing System32.
std::string hip_in(const Host& host, const std::string& folder) {
  for (const char* name : {"amdhip64_8.dll", "amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll"}) {
    if (std::string path = path_in(folder, name); host.is_file(path)) return path;
  }
  return {};
}

std::vector<RocmInstall> find_windows_installs(const Host& host, const Process& process, const Software& software) {
  Strings folders;
  if (software.has_rocm_torch()) folders.push_back(software.torch->library_folder);
  for (const auto& site : software.python ? software.python->site_folders : Strings{})
    folders.push_back(path_in(site, "_rocm_sdk_core/bin"));
  if (const auto& ggml = software.stack.ggml) {
    append(folders, ggml->searched);
    append(folders, ggml->search_path);
  }
  for (const char* variable : {"HIP_PATH", "ROCM_PATH"}) {
    for (const auto& prefix : windows_path_list(value_or_empty(process.environment, variable)))
      folders.push_back(path_in(prefix, "bin"));
  }
  const Strings on_path = windows_path_list(value_or_empty(process.environment, "PATH"));
  append(folders, filtered(on_path, [&](const auto& folder) { return host.exists(path_in(folder, "rocblas.dll")); }));
  append(folders, hip_sdk_folders(host));
  folders.push_back(system_folder(host));

  std::vector<RocmInstall> installs;
  for (const auto& folder : folders) {
    if (!host.is_folder(folder) || (hip_in(host, folder).empty() && !host.exists(path_in(folder, "rocblas.dll"))))
      continue;
    const std::string real = host.real_path(folder);
    if (first_with(installs, &RocmInstall::library_folder, real) == nullptr)
      installs.push_back(windows_install_at(host, real, software.torch));
  }
  return installs;
}

}  // namespace rocmcheck
