#include "probes/system_packages.h"

#include "base/lists.h"
#include "probes/text_files.h"

namespace rocmcheck {
namespace {

const Strings kAmdPackages = {"amdgpu*", "amd-smi*", "amdrocm*", "roc*", "hip*", "hsa*", "comgr*", "miopen*", "rccl*"};
// AMD's guide installs them first, and its packages do not depend on them.
const Strings kPrerequisites = {"python3-setuptools", "python3-wheel"};

std::vector<SystemPackage> read_dpkg_status(const Host& host, const Strings& globs) {
  constexpr std::string_view kStart = "Package: ";
  const std::string status = host.read("/var/lib/dpkg/status").value_or("");
  std::vector<SystemPackage> packages;
  for (std::string_view rest = status; !rest.empty();) {
    const std::string_view entry = rest.substr(0, rest.find("\n\n"));
    rest.remove_prefix(std::min(entry.size() + 2, rest.size()));
    if (!entry.starts_with(kStart)) continue;
    const std::string_view name = entry.substr(kStart.size(), entry.find('\n') - kStart.size());
    if (!matches_any(globs, name)) continue;
    const Environment fields = parse_pairs(entry, ':');
    const std::string version = value_or_empty(fields, "Version");
    const std::string state = split(value_or_empty(fields, "Status"), ' ').back();
    packages.push_back({std::string(name), version.substr(version.find(':') + 1), state});
  }
  return packages;
}

// Both "deb [options] URL SUITE main" and "URIs: URL" followed by "Suites: SUITE" put the suite next.
std::vector<RocmRepository> repositories_in(const std::string& file, const std::string& content) {
  constexpr std::string_view kAddress = "repo.radeon.com/rocm/apt/";
  Strings words;
  // No such file holds this character, so it can stand for the blank line between stanzas.
  for (const auto& stanza : split(replace_all(content, "\n\n", "\f"), '\f')) {
    if (value_of(parse_pairs(lower(stanza), ':'), "enabled") == "no") continue;
    for (const auto& line : lines(stanza)) append(words, tokens(line.substr(0, line.find('#'))));
  }
  std::erase(words, "Suites:");
  std::vector<RocmRepository> found;
  for (size_t i = 0; i + 1 < words.size(); ++i) {
    const size_t at = words[i].find(kAddress);
    if (at == std::string::npos) continue;
    const std::string suite = words[i + 1].ends_with(':') ? "" : words[i + 1];
    found.push_back({file, Version::parse(words[i].substr(at + kAddress.size())), suite});
  }
  return found;
}

}  // namespace

std::string debian_package_version(const Host& host, const std::string& package) {
  const auto found = read_dpkg_status(host, {package});
  const auto* installed = first_with(found, &SystemPackage::state, "installed");
  return installed == nullptr ? "" : installed->version;
}

SystemPackages probe_system_packages(const Host& host) {
  SystemPackages packages;
  for (const auto& file : glob_all(host, {"/etc/apt/sources.list.d/*.list", "/etc/apt/sources.list.d/*.sources"}))
    append(packages.repositories, repositories_in(file, host.read_text(file)));
  if (packages.repositories.empty() && host.glob("/opt/rocm*").empty()) return packages;
  packages.missing_prerequisites = kPrerequisites;
  Strings wanted = kAmdPackages;
  append(wanted, kPrerequisites);
  for (const SystemPackage& package : read_dpkg_status(host, wanted)) {
    if (package.state == "config-files" || package.state == "not-installed") continue;
    if (std::erase(packages.missing_prerequisites, package.name) > 0) continue;
    packages.versions[package.name] = package.version;
    if (package.name.starts_with("rocm-core")) packages.cores.push_back(package);
    if (package.state.starts_with("half-") || package.state == "unpacked") packages.unfinished.push_back(package);
  }
  return packages;
}

}  // namespace rocmcheck
