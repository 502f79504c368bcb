#include "engine/inspect_image.h"

#include "base/lists.h"
#include "catalog/targets.h"
#include "engine/inspect.h"
#include "engine/inspect_applications.h"
#include "kernels/scan_file.h"
#include "os/clock.h"
#include "os/interrupts.h"
#include "predict/coverage.h"
#include "predict/runtime_view.h"
#include "probes/container/start.h"
#include "probes/container/user.h"
#include "probes/machine.h"
#include "probes/python.h"
#include "probes/software.h"

namespace rocmcheck {
namespace {

// One walk over all of the image's files.
struct Survey {
  Strings torch_sites;
  Strings runtime_folders;
  Strings programs;  // Files with GPU code that are not ROCm's own.
  Strings rocm_libraries;
  std::map<std::string, uint64_t> target_bytes;

  void add_file(const Host& host, const std::string& path) {
    if (library_family(path) == "libhsa-runtime64") add_once(runtime_folders, parent_of(path));
    const Inventory inventory = scan_file(host, path, {});
    if (inventory.format == CodeFormat::kpack_reference || inventory.format == CodeFormat::bundles)
      sort_by_maker(host, path);
    if (inventory.format == CodeFormat::kpack_reference) return;
    for (const TargetTotal& total : inventory.targets) target_bytes[total.target.processor] += total.bytes;
  }

  void sort_by_maker(const Host& host, const std::string& path) {
    const auto source = host.open(path);
    if (!source || !is_64_bit_elf((*source)->read(0, std::min<size_t>((*source)->size(), 16)))) return;
    const bool is_rocms = matches_any({"/opt/rocm*", "*/_rocm_sdk_*"}, path) ||
                          matches_any({"libroc*", "libhip*", "librccl*", "libMIOpen*", "libamd*"}, file_name(path));
    (is_rocms ? rocm_libraries : programs).push_back(path);
  }

  void walk(const Host& host, const std::string& folder) {
    for (const auto& name : host.list(folder).value_or(Strings{})) {
      const std::string path = path_in(folder, name);
      if (path.ends_with("/torch/version.py") && host.is_folder(folder + "/lib"))
        torch_sites.push_back(parent_of(folder));
      if (host.read_link(path) || path == "/proc" || path == "/sys" || was_interrupted()) continue;
      const FileType type = host.stat(path).value_or(FileInfo{}).type;
      if (type == FileType::folder) walk(host, path);
      if (type == FileType::regular) add_file(host, path);
    }
  }
};

Gpu gpu_of(const TargetId& id, size_t index) {
  const auto target = GfxTarget::parse(id.processor);
  const TargetInfo* info = target ? find_target(*target) : nullptr;
  return {.index = GpuIndex(index),
          .name = info == nullptr ? "AMD GPU" : info->products,
          .target = target,
          .xnack_by_default = id.xnack == Feature::on};
}

// With an override baked in, only the target that it names is unharmed.
std::vector<TargetId> supported_targets(const Setup& setup) {
  std::vector<TargetId> native;
  if (!setup.has_gpu_code()) return native;
  for (const TargetInfo& info : known_targets()) {
    if (runs_natively(setup, {.target = info.name})) native.push_back({info.name.str()});
  }
  const auto posed = GfxTarget::from_override(value_or_empty(setup.environment, kOverrideVariable));
  if (posed && contains(native, TargetId{posed->str()})) return {{posed->str()}};
  return native;
}

Strings files_that_findings_can_name(const Software& software) {
  Strings paths = mapped(software.stack.libraries, &Library::path);
  append(paths, mapped(software.stack.extension_libraries, &Library::path));
  if (software.torch) paths.push_back(software.torch->described_by);
  for (const Component& component : software.components) append(paths, mapped(component.parts, &Inventory::path));
  return paths;
}

// Docker's first builder wrote "/bin/sh -c #(nop) ENV NAME value" or "... ENV NAME=value".
bool sets_variable(const std::string& step, const std::string& name) {
  const Strings words = tokens(replace_all(step, "/bin/sh -c #(nop)", ""));
  if (words.size() < 2 || words[0] != "ENV") return false;
  return words[1] == name || std::ranges::any_of(words, [&](const auto& word) { return word.starts_with(name + "="); });
}

ImageHistory history_of(const Image& image, const std::vector<Application>& applications) {
  ImageHistory history;
  if (!image.layered) return history;
  for (const Application& application : applications) {
    for (const auto& path : files_that_findings_can_name(application.software)) {
      if (const auto origin = image.layered->origin_of(path)) history.origins[path] = *origin;
    }
  }
  history.removed = image.layered->removed_libraries();
  std::erase_if(history.removed, [&](const auto& entry) { return image.files->exists(entry.first); });
  history.layers =
      mapped(image.manifest.layers, [](const LayerReference& layer) { return ImageLayer{layer.diff_id, layer.step}; });
  const Process& process = applications.front().process;
  for (const auto& [name, value] : process.environment) {
    for (const auto& step : image.manifest.steps) {
      if (!process.assignments.contains(name) && sets_variable(step, name)) history.variable_steps[name] = step;
    }
  }
  return history;
}

// What the start leads to. Otherwise the PyTorch on PATH or anywhere else, and then a program on ggml.
Candidate main_of_image(const Host& host, const FollowedStart& followed, const Survey& survey,
                        const std::vector<Candidate>& found) {
  const Process& process = followed.process;
  const std::string& program = followed.start.program;
  if (!program.empty() && (!is_python(program) || find_python(host, process, program, nullptr))) {
    if (auto started = candidate_of_command(host, {process.environment, followed.folder}, process, {program})) {
      started->has_launcher = false;
      return *started;
    }
  }
  const Candidate* on_ggml = first_where(found, [](const Candidate& one) { return one.origin.is_on_ggml(); });
  if (on_ggml != nullptr && survey.torch_sites.empty()) return *on_ggml;
  return {.process = process};
}

// Where no other program has GPU code, ROCm's own libraries are what is judged.
Result<Application> inspect_main(Inspector inspector, const Candidate& candidate, const Inspection& inspection,
                                 const Survey& survey) {
  auto main = inspector.inspect_main(candidate, inspection);
  if (main && main->software.components.empty() && !survey.rocm_libraries.empty()) {
    inspector.walked.programs = survey.rocm_libraries;
    return inspector.inspect_main(candidate, inspection);
  }
  return main;
}

std::optional<Obstacle> obstacle_to_python(const Host& host, const Application& main, const Survey& survey) {
  const Software& software = main.software;
  const Process& process = main.process;
  if (!software.has_python_torch()) {
    for (const auto& site : survey.torch_sites) {
      if (auto obstacle = obstacle_to(host, process, site + "/torch/version.py", Use::read)) return obstacle;
    }
    return std::nullopt;
  }
  if (auto obstacle = obstacle_to(host, process, software.torch.value().described_by, Use::read)) return obstacle;
  const Python& python = software.python.value();
  if (!python.is_off_path) return obstacle_to(host, process, python.executable, Use::run);
  // Packages outside an environment, such as a user's own, are for the Python on PATH.
  const std::string on_its_path = on_path(host, process.environment, "python3");
  const bool has_own = is_environment(host, python.prefix) || on_its_path.empty();
  return obstacle_to(host, process, has_own ? interpreter_of(host, python.prefix) : on_its_path, Use::run);
}

}  // namespace

Result<Record> inspect_image(const Image& image, const std::vector<TargetId>& targets, const std::string& python) {
  const Host& host = *image.files;
  const Request request{.level = Level::passive, .python = python};
  FollowedStart followed = follow_start(host, image.manifest.start);
  const Process& process = followed.process;
  Survey survey;
  survey.walk(host, "/");
  std::vector<Candidate> found = find_candidates(host, {process.environment, followed.folder}, process);
  // No service runs in a container.
  for (Candidate& candidate : found) {
    if (!candidate.process.is_readers()) candidate.process = process;
  }

  const Inspector inspector{
      host,
      request,
      process,
      false,
      {.torch_sites = survey.torch_sites, .runtime_folders = survey.runtime_folders, .programs = survey.programs}};
  Inspection inspection{.platform = ImagePlatform{}};
  const Candidate chosen =
      python.empty() ? main_of_image(host, followed, survey, found) : Candidate{.process = process};
  auto main = inspect_main(inspector, chosen, inspection, survey);
  if (!main) return failure(main.error());
  if (!followed.start.obstacle) followed.start.obstacle = obstacle_to_python(host, *main, survey);
  inspection.applications = {std::move(*main)};
  if (python.empty() && !inspection.main_application().origin.name.empty()) inspector.add_others(found, inspection);
  // A container's caches are not made yet.
  for (Application& application : inspection.applications) application.software.caches.clear();

  inspection.platform = ImagePlatform{.distribution = probe_system(host, process).distribution,
                                      .architecture = image.manifest.platform,
                                      .history = history_of(image, inspection.applications),
                                      .target_bytes = survey.target_bytes,
                                      .lists_targets = targets.empty(),
                                      .start = followed.start};
  for (const TargetId& target : targets.empty() ? supported_targets(Setup(request, inspection)) : targets)
    inspection.gpus.push_back(gpu_of(target, inspection.gpus.size()));
  return record_of(request, std::move(inspection));
}

}  // namespace rocmcheck
