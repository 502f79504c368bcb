#include "engine/inspect_applications.h"

#include <thread>

#include "base/parallel.h"
#include "engine/launch.h"
#include "model/setup.h"
#include "os/process.h"
#include "predict/coverage.h"
#include "predict/gpu_choice.h"
#include "predict/plan.h"
#include "probes/apps/ggml.h"
#include "probes/apps/ollama.h"
#include "probes/apps/start_variables.h"
#include "probes/caches.h"
#include "probes/machine.h"
#include "probes/permissions.h"
#include "probes/windows/machine.h"

namespace rocmcheck {
namespace {

RunProgram program_runner(const Process& process, Seconds limit) {
  return [launch = launch_like(process), limit](const Strings& arguments) -> Result<std::string> {
    const auto child = Child::start({arguments, launch.environment, launch.user});
    if (!child) return failure(child.error());
    if (const auto answer = (*child)->receive(limit)) return answer->header;
    const Ending ending = (*child)->end();
    if (ending.kind == EndingKind::exited && ending.code == 0) return "";
    return failure("{} {}: {}", arguments.front(), ending, shortened(trim(ending.output), 300));
  };
}

// The file that the server writes to, or else the journal of its service.
std::string server_log(const Inspector& inspector, const Process& process) {
  constexpr Seconds kPatience(3);
  const Host& host = inspector.machine;
  if (host.windows() != nullptr) return host.read_text(path_in(process.home, "AppData/Local/Ollama/server.log"));
  if (process.pid && host.is_file(text("/proc/{}/fd/2", *process.pid)))
    return host.read_text(text("/proc/{}/fd/2", *process.pid));
  const std::string journalctl = on_path(host, inspector.reader.environment, "journalctl");
  if (!inspector.is_live || process.unit.empty() || journalctl.empty()) return {};
  const auto child = Child::start({{journalctl, process.is_user_unit ? "--user-unit" : "--unit", process.unit, "--boot",
                                    "--output=cat", "--quiet", "--no-pager", "--grep", join(kOllamaLogPhrases, "|")},
                                   current_environment()});
  if (!child) return {};
  (*child)->receive(kPatience);
  return (*child)->end().output;
}

// The environment that the interpreter really belongs to, or the system's Python.
void name_after_python(Application& application) {
  const Software& software = application.software;
  if (!software.torch) return;
  if (software.torch->libtorch_executor.empty()) {
    application.origin = origin_of_environment(software.python.value().prefix, application.process.home);
  } else if (software.has_rocm_torch()) {
    application.origin = {.kind = AppKind::program, .name = "LibTorch", .path = software.torch->library_folder};
  }
}

Result<Application> inspect_one(const Inspector& inspector, const Candidate& candidate, const Inspection& hardware,
                                bool is_main) {
  Application application{.process = candidate.process, .origin = candidate.origin};
  Process& process = application.process;
  if (!candidate.origin.error.empty()) return failure("{}", candidate.origin.error);
  // The files of a process in a container are not the machine's.
  std::unique_ptr<Host> container;
  if (!process.root.empty() && inspector.is_live) container = or_reject(folder_host(process.root));
  const Host& files = container ? *container : inspector.machine;

  Request request = inspector.request;
  SoftwareSearch search = is_main ? inspector.walked : SoftwareSearch{};
  search.is_under_wsl = std::holds_alternative<WslPlatform>(hardware.platform);
  search.wants_hostcall = (is_main || request.all_apps) && std::ranges::any_of(hardware.gpus, [](const Gpu& gpu) {
                            return gpu.node && gpu.node->lacks_atomics();
                          });
  if (is_main && inspector.is_live && !container) {
    search.run = program_runner(process, Seconds(request.timeout));
    search.libtorch_executor = path_in(parent_of(own_executable()), "rocmcheck-libtorch");
  }
  if (candidate.origin.is_on_ggml()) {
    if (files.windows() != nullptr && candidate.has_launcher && candidate.origin.kind != AppKind::llama_cpp)
      process = as_started_from_desktop(files, process);
    search.ggml = probe_ggml(files, candidate.origin, process);
    if (candidate.origin.kind == AppKind::ollama) read_ollama_log(server_log(inspector, process), *search.ggml);
  } else if (!candidate.program.empty()) {
    request.python = candidate.program;
    if (!process.pid && candidate.has_launcher) add_launcher_variables(files, candidate.origin, hardware.gpus, process);
  }
  auto software = probe_software(files, request, process, search);
  if (!software) return failure(software.error());
  application.software = std::move(*software);
  if (!candidate.origin.is_on_ggml()) name_after_python(application);
  if (const auto& python = application.software.python; python && application.software.torch) {
    const Environment earlier = process.environment;
    add_startup_variables(files, python->site_folders, process);
    if (process.environment != earlier && !application.software.caches.empty())
      note_caches(files, process, application.software);
  }
  if (!process.is_readers()) note_unseen_variables(inspector.machine, inspector.reader, process);
  return application;
}

OwnAccess access_of(const Host& host, const Process& process, const std::vector<Gpu>& gpus) {
  OwnAccess access{.kfd = probe_device_file(host, process, "/dev/kfd"),
                   .container = probe_system(host, process).container};
  for (const Gpu& gpu : gpus) {
    if (gpu.node) access.render_nodes.push_back(probe_device_file(host, process, gpu.node->render.path));
  }
  return access;
}

// The messages of a Python that cannot be used speak of the option that usually names one.
std::string without_option(const std::string& message) {
  return trim(message.substr(message.starts_with("--python") ? std::string_view("--python:").size() : 0));
}

Application inspect_other(const Inspector& inspector, const Candidate& candidate, const Inspection& hardware) {
  auto inspected =
      parsing(candidate.origin.name, [&] { return or_reject(inspect_one(inspector, candidate, hardware, false)); });
  if (!inspected) {
    Application broken{.process = candidate.process, .origin = candidate.origin};
    broken.origin.error = without_option(inspected.error().message.substr(candidate.origin.name.size() + 2));
    return broken;
  }
  if (!candidate.process.is_readers())
    inspected->access = access_of(inspector.machine, inspected->process, hardware.gpus);
  return std::move(*inspected);
}

// With applications to judge, a ROCm that none of them may use is of interest only where it can test the driver.
bool can_probe_as_it_is(const Setup& setup) {
  const auto& rocm = setup.software.stack.rocm;
  if (!rocm || rocm->kind == InstallKind::ollama || !make_plan(setup).change.empty()) return false;
  const RuntimeView view = predict_runtime(setup, setup.environment);
  return view.devices_open && std::ranges::all_of(chosen_gpus(setup, view), [&](GpuIndex gpu) {
           const auto target = view.target_of(gpu);
           return target && has_code_for(setup, setup.gpu(gpu), *target, setup.environment);
         });
}

void make_names_unique(std::vector<Application>& applications) {
  std::map<std::string, int> counts;
  for (Application& application : applications) {
    std::string& name = application.origin.name;
    if (const int count = ++counts[name]; count > 1) name += text(" ({})", count);
    application.origin.is_one_of_several = true;
  }
}

}  // namespace

Result<Application> Inspector::inspect_main(const Candidate& candidate, const Inspection& hardware) const {
  auto application = inspect_one(*this, candidate, hardware, true);
  if (request.app.empty()) return application;
  if (!application) return failure("--app {}: {}", request.app, without_option(application.error().message));
  application->origin.is_one_of_several = true;
  return application;
}

void Inspector::add_others(const std::vector<Candidate>& candidates, Inspection& inspection) const {
  const auto key_of = [&](const Origin& origin, const Process& process) {
    return process.root + machine.real_path(origin.path);
  };
  const Application& main = inspection.main_application();
  Strings known = {key_of(main.origin, main.process)};
  const auto wanted = filtered(candidates, [&](const Candidate& one) {
    return one.origin.path.empty() || key_of(one.origin, one.process) != known.front();
  });
  std::vector<Application> others(wanted.size());
  in_parallel(wanted.size(), std::thread::hardware_concurrency(),
              [&](size_t i) { others[i] = inspect_other(*this, wanted[i], inspection); });
  for (Application& other : others) {
    // A running Python shows which environment it is, and whether it has PyTorch, only now.
    const std::string key = key_of(other.origin, other.process);
    if (other.origin.name.empty() || contains(known, key)) continue;
    known.push_back(key);
    inspection.applications.push_back(std::move(other));
  }
  if (inspection.applications.size() == 1) return;
  make_names_unique(inspection.applications);
  Application& first = inspection.applications.front();
  if (!first.origin.name.empty()) return;
  first.software.torch.reset();
  if (!can_probe_as_it_is(Setup(request, inspection))) first.software = {};
}

}  // namespace rocmcheck
