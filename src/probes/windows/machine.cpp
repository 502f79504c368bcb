#include "probes/windows/machine.h"

#include "base/paths.h"
#include "catalog/targets.h"
#include "model/gpu_variables.h"
#include "os/windows_system.h"
#include "probes/machine.h"

namespace rocmcheck {
namespace {

Environment control_values(const Host& host, std::string_view key) {
  return host.windows()->registry_values(text(R"(HKLM\SYSTEM\CurrentControlSet\Control\{})", key));
}

// The registry ignores the case of a name.
std::string text_in(const Environment& values, const std::string& name) {
  const auto* found = first_where(values, [&](const auto& entry) { return lower(entry.first) == lower(name); });
  return found == nullptr ? "" : found->second;
}

std::optional<uint64_t> number_in(const Environment& values, const std::string& name) {
  return parse_number<uint64_t>(text_in(values, name));
}

// Windows 11 still calls itself Windows 10 there.
Distribution windows_release(const Host& host) {
  constexpr uint64_t kFirstOfEleven = 22000;
  const Environment values = host.windows()->registry_values(R"(HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion)");
  const uint64_t build = number_in(values, "CurrentBuildNumber").value_or(0);
  std::string name = text_in(values, "ProductName");
  if (build >= kFirstOfEleven) name = replace_all(name, "Windows 10", "Windows 11");
  return {.name = join(tokens(text("{} {} (build {})", name, text_in(values, "DisplayVersion"), build)), " "),
          .ids = {"windows"}};
}

AppControl app_control(const Host& host) {
  const auto state = number_in(control_values(host, R"(CI\Policy)"), "VerifiedAndReputablePolicyState");
  if (state == 1U) return AppControl::on;
  return state == 2U ? AppControl::evaluating : AppControl::off;
}

// Each line is a path, with a least and a most size in MiB unless Windows chooses those.
PageFiles page_files(const Host& host) {
  const Environment values = control_values(host, R"(Session Manager\Memory Management)");
  PageFiles files{.can_grow = !values.contains("PagingFiles"),
                  .limit_bytes = host.windows()->commit_limit().limit_bytes};
  for (const auto& line : tokens(text_in(values, "PagingFiles"), "\n")) {
    const Strings words = tokens(line);
    if (words.empty()) continue;
    const uint64_t most = parse_number<uint64_t>(words.back()).value_or(0);
    files.can_grow = files.can_grow || most == 0;
    files.most_bytes += most << 20U;
  }
  return files;
}

std::string text_between(const std::string& xml, std::string_view start, std::string_view any_of_ends) {
  const size_t at = xml.find(start);
  if (at == std::string::npos) return {};
  const std::string rest = trim(xml.substr(at + start.size()), "'\"");
  return rest.substr(0, rest.find_first_of(any_of_ends));
}

std::optional<unsigned> hex_after(const std::string& hardware_id, std::string_view marker) {
  return parse_number<unsigned>(text_between(upper(hardware_id), marker, "&"), 16);
}

Gpu gpu_of_adapter(const DisplayAdapter& adapter) {
  const TargetInfo* info = find_target_of_device(hex_after(adapter.hardware_id, "DEV_").value_or(0));
  if (info == nullptr && adapter.works()) info = find_target_of_product(adapter.name);
  Gpu gpu{.name = replace_all(replace_all(adapter.name, "AMD ", ""), "(TM)", ""),
          .pci = adapter.address,
          .adapter = adapter};
  // Without AMD's driver, the name is Windows' word for any display adapter.
  if (adapter.lacks_driver() || adapter.service.empty()) gpu.name = info == nullptr ? "AMD GPU" : info->products;
  if (info == nullptr) return gpu;
  gpu.target = info->name;
  gpu.integrated = info->integrated;
  return gpu;
}

// The account's come last, and outrank the machine's.
std::vector<std::pair<std::string, Environment>> stored_variables(const Host& host) {
  std::vector<std::pair<std::string, Environment>> stores;
  for (const char* key : {kMachineVariablesKey, kAccountVariablesKey}) {
    Environment settings;
    for (const auto& [name, value] : host.windows()->registry_values(key)) {
      const std::string spelled = picks_gpus(upper(name)) ? name : upper(name);
      if (is_gpu_setting(spelled) && bears_on_rocm(spelled)) settings[spelled] = value;
    }
    stores.emplace_back(key, settings);
  }
  return stores;
}

void note_stored_variables(const Host& host, Process& process) {
  process.assignments.clear();
  for (const auto& [key, settings] : stored_variables(host)) {
    for (const auto& [name, value] : settings) {
      if (value_of(process.environment, name) == value) process.assignments[name].push_back({key, 0, "sets " + name});
    }
  }
}

}  // namespace

Process probe_windows_process(const Host& host, const Environment& variables) {
  Process process{.user = value_or_empty(variables, "USERNAME"), .environment = variables};
  if (const Strings home = windows_path_list(value_or_empty(variables, "USERPROFILE")); !home.empty())
    process.home = host.real_path(home.front());
  // Git's and MSYS2's shells set these two, and no program for Windows reads them.
  std::erase_if(process.environment, [](const auto& entry) {
    return !bears_on_rocm(entry.first) || steers_loader(entry.first) || entry.first == "HOME" || entry.first == "SHELL";
  });
  note_stored_variables(host, process);
  return process;
}

Process as_started_from_desktop(const Host& host, const Process& reader) {
  Process process = reader;
  std::erase_if(process.environment, [](const auto& entry) { return is_gpu_setting(entry.first); });
  for (const auto& [key, settings] : stored_variables(host)) {
    for (const auto& [name, value] : settings) process.environment[name] = value;
  }
  for (const auto& [name, value] : reader.environment) {
    if (!process.environment.contains(name)) process.unseen[name] = value;
  }
  note_stored_variables(host, process);
  return process;
}

WindowsPlatform probe_windows(const Host& host) {
  constexpr uint64_t kUtf8 = 65001;
  const Environment graphics = control_values(host, "GraphicsDrivers");
  const auto is_nvidias = [](const DisplayAdapter& adapter) {
    return hex_after(adapter.hardware_id, "VEN_") == 0x10deU && adapter.works();
  };
  return {.system = {.host_name = text_in(control_values(host, R"(ComputerName\ComputerName)"), "ComputerName"),
                     .distribution = windows_release(host),
                     .memory_bytes = host.windows()->commit_limit().memory_bytes,
                     .log = read_gpu_resets(host),
                     .runs_nvidia_driver = std::ranges::any_of(host.windows()->display_adapters(), is_nvidias)},
          .app_control = app_control(host),
          .tdr = {number_in(graphics, "TdrLevel"), number_in(graphics, "TdrDelay")},
          .page_files = page_files(host),
          .allows_long_paths = number_in(control_values(host, "FileSystem"), "LongPathsEnabled") == 1U,
          .code_page_is_utf8 = number_in(control_values(host, R"(Nls\CodePage)"), "ACP") == kUtf8};
}

std::vector<Gpu> probe_windows_gpus(const Host& host) {
  const auto is_amds = [](const DisplayAdapter& adapter) { return hex_after(adapter.hardware_id, "VEN_") == 0x1002U; };
  std::vector<Gpu> gpus = mapped(filtered(host.windows()->display_adapters(), is_amds), gpu_of_adapter);
  std::ranges::stable_sort(gpus, {}, &Gpu::pci);
  int index = 0;
  for (Gpu& gpu : gpus) gpu.index = GpuIndex(index++);
  return gpus;
}

std::optional<std::vector<LogLine>> read_gpu_resets(const Host& host) {
  constexpr size_t kMost = 20;
  const auto events = host.windows()->system_events(
      "*[System[Provider[@Name='Display'] and EventID=4101 and TimeCreated[timediff(@SystemTime) <= 2592000000]]]",
      kMost);
  if (!events) return std::nullopt;
  std::vector<LogLine> resets;
  for (const auto& xml : *events) {
    const std::string driver = text_between(xml, "<Data>", "<");
    if (!lower(driver).starts_with("amd")) continue;
    resets.push_back(
        {std::string(kDisplayReset), text("{}Z: the driver {} stopped responding, and Windows reset the GPU",
                                          text_between(xml, "SystemTime=", ".Z'\""), driver)});
  }
  return resets;
}

std::string system_folder(const Host& host) { return path_in(host.windows()->windows_folder(), "System32"); }

}  // namespace rocmcheck
