#include "engine/inspect.h"

#include "engine/inspect_applications.h"
#include "engine/survey.h"
#include "model/gpu_variables.h"
#include "os/interrupts.h"
#include "os/process.h"
#include "probes/apps/service.h"
#include "probes/machine.h"
#include "probes/permissions.h"
#include "probes/windows/machine.h"

namespace rocmcheck {
namespace {

Inspection inspect_hardware(const Host& host, const Request& request, const Process& process) {
  if (host.windows() != nullptr) {
    WindowsPlatform windows = probe_windows(host);
    if (parent_program() == "cmd.exe") windows.shell = Shell::cmd;
    return {.platform = windows, .gpus = request.expects_amd_gpu() ? probe_windows_gpus(host) : std::vector<Gpu>{}};
  }
  System system = probe_system(host, process);
  if (auto wsl = probe_wsl(host, process, system)) return {.platform = std::move(*wsl)};
  if (!request.expects_amd_gpu()) return {.platform = LinuxPlatform{std::move(system)}};
  Driver driver = probe_driver(host, system, process);
  if (request.level > Level::passive) driver.firmware_packages = probe_firmware_packages(host);
  std::vector<Gpu> gpus = probe_gpus(host, process, driver);
  return {.platform = LinuxPlatform{std::move(system), std::move(driver), probe_npus(host)}, .gpus = std::move(gpus)};
}

// Without a name, it stands for whichever Python the reader's shell leads to.
Result<Candidate> choose_main(const Host& host, const Request& request, const Wanted& wanted,
                              const Surroundings& around, const Process& reader) {
  if (wanted.pid) {
    const auto process = probe_process(host, wanted.pid, std::nullopt);
    if (!process) return failure(process.error());
    return request.python.empty() ? candidate_of_process(host, *process) : Candidate{.process = *process};
  }
  if (!request.app.empty()) {
    return candidate_named(host, around, reader, request.app).map_error([&](const Error& error) {
      return Error{text("--app {}: {}", request.app, error.message)};
    });
  }
  Candidate usual{.process = reader};
  if (wanted.command.empty() || !request.python.empty() || request.libtorch) return usual;
  Strings command = wanted.command;
  command.front() = typed_path(command.front());
  return candidate_of_command(host, around, reader, command).value_or(usual);
}

void forget_retired(Process& process, const NextStart& next) {
  for (const auto& [name, value] : next.retired) {
    if (value_of(process.environment, name) != value) continue;
    process.environment.erase(name);
    process.assignments.erase(name);
  }
}

void look_ahead(const Host& host, const NextStart& next, const Process& reader, Process& process) {
  if (process.unit.empty()) forget_retired(process, next);
  if (!process.pid || !contains(next.units, process.unit)) return;
  const auto service = read_service_files(host, reader.home, process.unit, process.is_user_unit);
  if (!service) return;
  const Process restarted = process_of_service(host, *service, reader);
  std::erase_if(process.environment,
                [](const auto& entry) { return is_gpu_setting(entry.first) || steers_loader(entry.first); });
  process.environment.insert(restarted.environment.begin(), restarted.environment.end());
  process.groups = restarted.groups;
}

// Children run as the reader, unless that is root.
bool can_be_run(const Host& host, const Process& process, const Process& reader) {
  if (!process.root.empty()) return false;
  const bool gets_own_user = process.uid == reader.uid || reader.uid == 0U;
  return gets_own_user || probe_device_file(host, reader, "/dev/kfd").access != Access::permission_denied;
}

Result<Record> inspect(const Host& host, Request request, const Wanted& wanted, const Surroundings& around,
                       const Process& reader, bool is_live) {
  auto chosen = choose_main(host, request, wanted, around, reader);
  if (!chosen) return failure(chosen.error());
  look_ahead(host, wanted.next, reader, chosen->process);
  chosen->has_launcher = !wanted.is_started_directly;
  if (!is_live || !can_be_run(host, chosen->process, reader)) request.level = Level::passive;
  Inspection inspection = inspect_hardware(host, request, chosen->process);
  const Inspector inspector{host, request, reader, is_live};
  auto main = inspector.inspect_main(*chosen, inspection);
  // The command's Python need not have PyTorch, and is to be started all the same.
  if (!main && !wanted.command.empty() && request.app.empty())
    main = inspector.inspect_main({.process = reader}, inspection);
  if (!main) return failure(main.error());
  if (!main->process.is_readers()) inspection.reader = reader;
  inspection.applications = {std::move(*main)};
  if (wanted.finds_others && request.expects_amd_gpu()) {
    std::vector<Candidate> others = find_candidates(host, around, reader);
    for (Candidate& other : others) look_ahead(host, wanted.next, reader, other.process);
    inspector.add_others(others, inspection);
  }
  if (request.level > Level::passive) inspection.gpus = survey_gpus(Setup(request, inspection));
  // A wrong number would hide the very GPU that a command is to run on.
  auto* windows = std::get_if<WindowsPlatform>(&inspection.platform);
  if (windows != nullptr && (request.level > Level::passive || wanted.is_started_directly))
    windows->hip_order = survey_hip_order(Setup(request, inspection));
  return with_valid_gpus(record_of(std::move(request), std::move(inspection)));
}

// A tree has no environment of its own unless it was copied with one. The caller's GPU settings then ask "what if".
std::optional<Environment> environment_for_tree(const Host& tree) {
  if (tree.exists("/proc/self/environ")) return std::nullopt;
  Environment environment = current_environment();
  std::erase_if(environment, [](const auto& entry) {
    return !matches_any({"HSA_*", "*_VISIBLE_DEVICES", "PYTORCH_*"}, entry.first);
  });
  return environment;
}

}  // namespace

Record record_of(Request request, Inspection inspection) {
  const bool complete = !was_interrupted();
  inspection.complete = complete;
  return {std::move(request), utc_timestamp(), complete, std::move(inspection)};
}

Result<Record> with_valid_gpus(Record record) {
  const Inspection& inspection = record.inspection;
  // Under WSL, files tell nothing of the GPUs.
  const bool are_unknown =
      std::holds_alternative<WslPlatform>(inspection.platform) && record.request.level == Level::passive;
  if (are_unknown || !inspection.complete) return record;
  for (const GpuIndex gpu : record.request.gpus) {
    if (gpu.value >= std::ssize(inspection.gpus))
      return failure("--gpu {}: this machine has {}, numbered from 0", gpu,
                     count_of(inspection.gpus.size(), "AMD GPU"));
  }
  return record;
}

Process probe_reader(const NextStart& next) {
  Process reader = probe_process(*live_host(), std::nullopt, current_environment()).value_or(Process{});
  forget_retired(reader, next);
  return reader;
}

Result<Record> inspect_this_machine(const Request& request, const Wanted& wanted) {
  const auto host = live_host();
  Surroundings around{current_environment(), working_directory()};
  if (host->windows() != nullptr)
    around = windows_surroundings(around.variables, host->real_path(around.working_folder));
  return inspect(*host, request, wanted, around, probe_reader(wanted.next), true);
}

Result<Record> inspect_files(const Host& tree, const Request& request, const Wanted& wanted) {
  const Process reader = probe_process(tree, std::nullopt, environment_for_tree(tree)).value_or(Process{});
  Surroundings around{reader.environment, "/"};
  around.variables.emplace("HOME", reader.home);
  return inspect(tree, request, wanted, around, reader, false);
}

}  // namespace rocmcheck
