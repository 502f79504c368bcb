#include "probes/installs.h"

#include "base/lists.h"
#include "probes/system_packages.h"
#include "probes/text_files.h"

namespace rocmcheck {
namespace {

const Strings kUsualFolders = {"/opt/rocm/lib",      "/opt/rocm/core/lib",          "/opt/rocm/core-*/lib",
                               "/opt/rocm-*/lib",    "/usr/local/lib/ollama/rocm*", "/usr/lib/ollama/rocm*",
                               "/usr/lib64/rocm/lib"};

InstallKind kind_of(const Host& host, const std::string& folder) {
  const std::string prefix = prefix_of(folder);
  if (file_name(prefix) == "torch" || file_name(prefix) == "libtorch") return InstallKind::wheel;
  if (file_name(prefix).starts_with("_rocm_sdk_")) return InstallKind::pip;
  if (file_name(prefix) == "ollama") return InstallKind::ollama;
  if (host.is_folder(prefix + "/conda-meta")) return InstallKind::conda;
  if (host.is_folder(prefix + "/share/therock") || host.is_folder(prefix + "/.kpack")) return InstallKind::therock;
  if (prefix.starts_with("/opt/rocm")) return InstallKind::packages;
  return file_name(prefix) == "usr" ? InstallKind::distribution : InstallKind::other;
}

// The version that follows `start` in the name of some file in `folder`.
std::optional<Version> version_in_name(const Host& host, const std::string& folder, const std::string& start) {
  std::optional<Version> best;
  for (const auto& path : host.glob_in(folder, start + "*.*"))
    best = std::max(best, Version::parse(file_name(path).substr(start.size())));
  return best;
}

std::optional<Version> version_of(const Host& host, const RocmInstall& install, const std::optional<Torch>& torch) {
  const std::string& folder = install.library_folder;
  const std::string prefix = prefix_of(folder);
  std::optional<Version> version;
  if (install.kind == InstallKind::wheel && torch && torch->library_folder == folder) version = torch->rocm;
  if (install.kind == InstallKind::pip) version = version_in_name(host, parent_of(prefix), "rocm_sdk_core-");
  if (install.kind == InstallKind::conda) version = version_in_name(host, prefix + "/conda-meta", "rocr-runtime-");
  // Debian's components differ in version, and it is the HSA runtime's that decides how GPUs are found.
  if (prefix == "/usr") version = Version::parse(debian_package_version(host, "libhsa-runtime64-1"));
  if (!version) version = Version::parse(host.read_text(prefix + "/.info/version"));
  if (version) return version;
  if (const auto core = version_in_name(host, folder, "librocm-core.so."); core && core->part(2) >= 10'000) {
    return Version{core->part(2) / 10'000, core->part(2) / 100 % 100, core->part(2) % 100};
  }
  // Up to ROCm 7, HIP's first two numbers are the release's.
  const Environment hip = parse_pairs(host.read_text(prefix + "/share/hip/version"), '=');
  version = Version::parse(value_or_empty(hip, "HIP_VERSION_MAJOR") + "." + value_or_empty(hip, "HIP_VERSION_MINOR"));
  if (!version) version = version_in_name(host, folder, "libamdhip64.so.");
  return version ? std::optional(version->series()) : std::nullopt;
}

Strings candidate_folders(const Host& host, const Process& process, const Software& software, const Loader& loader) {
  Strings folders = mapped(process.loaded_libraries, parent_of);
  if (software.has_rocm_torch()) folders.push_back(software.torch->library_folder);
  if (software.python) {
    for (const auto& site : software.python->site_folders) folders.push_back(path_in(site, "_rocm_sdk_core/lib"));
  }
  append(folders, loader.library_path());
  if (software.python && software.python->kind == PythonKind::conda)
    folders.push_back(path_in(software.python->prefix, "lib"));
  for (const char* variable : {"ROCM_PATH", "CONDA_PREFIX"}) {
    if (const auto prefix = value_of(process.environment, variable)) folders.push_back(path_in(*prefix, "lib"));
  }
  append(folders, loader.system_folders());
  append(folders, glob_all(host, kUsualFolders));
  // A tarball can be unpacked anywhere, and is then put on PATH.
  for (const auto& programs : tokens(value_or_empty(process.environment, "PATH"), ":")) {
    if (host.exists(path_in(programs, "rocminfo"))) folders.push_back(path_in(parent_of(programs), "lib"));
  }
  return folders;
}

}  // namespace

std::string prefix_of(const std::string& folder) {
  return parent_of(has_text(file_name(folder), "-linux-") ? parent_of(folder) : folder);
}

std::string library_in(const Host& host, const std::string& folder, const std::string& family) {
  if (host.windows() != nullptr) {
    const Strings dlls = host.glob_in(folder, "*.dll");
    const std::string* found = first_with(dlls, library_family, family);
    return found == nullptr ? "" : *found;
  }
  // Probing for the few names in use is much faster than listing /usr/lib.
  for (const char* suffix : {".so.1", ".so.2", ".so.3", ".so.4", ".so.5", ".so.6", ".so.7", ".so.8", ".so.0", ".so"}) {
    if (std::string path = path_in(folder, family + suffix); host.is_file(path)) return path;
  }
  return {};
}

RocmInstall describe_install(const Host& host, const std::string& folder, const std::optional<Torch>& torch) {
  RocmInstall install{
      .kind = kind_of(host, folder), .library_folder = folder, .has_space_in_path = has_text(folder, " ")};
  install.version = version_of(host, install, torch);
  return install;
}

std::vector<RocmInstall> find_installs(const Host& host, const Process& process, const Software& software,
                                       const Loader& loader) {
  Strings searched = loader.library_path();
  append(searched, loader.system_folders());
  for (auto& folder : searched) folder = host.real_path(folder);
  const Strings configured = configured_folders(host);
  Strings candidates = candidate_folders(host, process, software, loader);
  append(candidates, configured);
  Strings tried;
  std::vector<RocmInstall> installs;
  for (const auto& candidate : candidates) {
    if (!candidate.starts_with('/') || !host.is_folder(candidate)) continue;
    const std::string folder = host.real_path(candidate);
    if (contains(tried, folder)) continue;
    tried.push_back(folder);
    if (library_in(host, folder, "libhsa-runtime64").empty() && library_in(host, folder, "libamdhip64").empty())
      continue;
    installs.push_back(describe_install(host, folder, software.torch));
    installs.back().on_loader_path = contains(searched, folder);
    installs.back().is_configured =
        std::ranges::any_of(configured, [&](const auto& one) { return host.real_path(one) == folder; });
  }
  return installs;
}

}  // namespace rocmcheck
