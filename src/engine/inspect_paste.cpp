#include "engine/inspect_paste.h"

#include "catalog/releases.h"
#include "catalog/targets.h"
#include "checks/judge.h"
#include "engine/what_if.h"
#include "kernels/inventory_builder.h"
#include "model/record.h"
#include "predict/runtime_view.h"

namespace rocmcheck {
namespace {

Environment variables_of(const PastedMachine& pasted) {
  Environment variables = pasted.variables;
  // Nothing but an override makes the runtime call a GPU by another's name.
  for (const PastedGpu& gpu : pasted.gpus) {
    if (gpu.real && gpu.reported && gpu.real != gpu.reported)
      variables.try_emplace(kOverrideVariable, gpu.reported->override_value());
  }
  return variables;
}

// What a paste cannot tell is taken to be in order.
Gpu gpu_from(const PastedGpu& pasted, size_t index, const Environment& variables) {
  const auto posed = GfxTarget::from_override(value_or_empty(variables, kOverrideVariable));
  Gpu gpu = imagined_gpu(pasted.real || pasted.reported == posed ? pasted.real : pasted.reported, index);
  gpu.name = pasted.name.empty() ? "AMD GPU" : pasted.name;
  return gpu;
}

std::optional<Flavour> torch_flavour(const PastedMachine& pasted) {
  const std::string label = local_label(pasted.torch()->version);
  if (has_text(label, "rocm")) return Flavour::rocm;
  if (label.starts_with("cu")) return Flavour::cuda;
  if (label == "cpu") return Flavour::cpu;
  if (pasted.torch_flavour) return pasted.torch_flavour;
  // PyPI's wheel has no label, and brings NVIDIA's runtime.
  const auto is_nvidias = [](const Package& package) { return package.name.starts_with("nvidia-cu"); };
  if (label.empty() && std::ranges::any_of(pasted.packages, is_nvidias)) return Flavour::cuda;
  return std::nullopt;
}

// A list of packages does not show pins, but torchvision 0.15 is for PyTorch 2.0, and so on in step.
std::vector<Package> with_pins(std::vector<Package> packages) {
  constexpr int kMinorOfTwoZero = 15;
  Package* vision = first_with(packages, &Package::name, "torchvision");
  const int minor = vision == nullptr ? 0 : Version::parse(vision->version).value_or(Version()).part(1);
  if (minor >= kMinorOfTwoZero) vision->requirements = {{"torch", text("==2.{}.*", minor - kMinorOfTwoZero)}};
  return packages;
}

Software software_from(const PastedMachine& pasted) {
  Software software{
      .python = Python{.executable = "python", .kind = PythonKind::venv, .packages = with_pins(pasted.packages)}};
  std::optional<Version> rocm = pasted.rocm;
  if (const auto flavour = pasted.torch() == nullptr ? std::nullopt : torch_flavour(pasted)) {
    const std::string& version = pasted.torch()->version;
    if (const auto own = rocm_in_local_version(version)) rocm = own;
    software.torch = Torch{version, *flavour, rocm, "", "By the paste, its version.py"};
    Inventory code{.path = "pytorch.org's build " + version, .format = CodeFormat::bundles};
    add_bundle(code, mapped(targets_of_build(version),
                            [](GfxTarget target) { return BundleEntry{.code = {{target.str()}}}; }));
    if (!code.targets.empty()) software.components.push_back({"torch", Role::required, {code}});
  }
  if (rocm) software.stack.rocm = RocmInstall{.library_folder = "the paste", .version = rocm};
  return software;
}

Platform platform_from(const PastedMachine& pasted) {
  System system{.kernel = pasted.kernel};
  if (!pasted.log.empty()) system.log = pasted.log;
  if (pasted.is_windows()) return WindowsPlatform{};
  if (pasted.is_wsl) return WslPlatform{system, true, true};
  return LinuxPlatform{system, {.loaded = true, .version = pasted.dkms, .kfd = {.access = Access::granted}}};
}

Strings decidable_checks(const PastedMachine& pasted, const Software& software) {
  Strings checks = {"driver.log",     "*.known_bugs", "rocm.variables",       "torch.settings",
                    "override.value", "rocm.target",  "windows.hsa_variables"};
  const bool is_nvidias_machine = pasted.names_nvidia_gpu && pasted.gpus.empty();
  if (software.torch && !is_nvidias_machine) append(checks, {"torch.build", "torch.companions"});
  if (!software.components.empty() && !pasted.gpus.empty())
    append(checks, {"override.needed", "kernels.torch", "visibility.integrated"});
  return checks;
}

}  // namespace

bool is_same_machine(const PastedMachine& pasted, const Report& report) {
  const Setup here(report.record->request, report.record->inspection);
  const auto is_here = [&](const PastedGpu& gpu) {
    return std::ranges::any_of(report.gpus, [&](const GpuEntry& own) {
      if (gpu.real) return own.target == gpu.real->str();
      return own.target == gpu.reported->str() || own.effective_target == gpu.reported->str();
    });
  };
  const bool has_other_kernel =
      !pasted.kernel.empty() && (here.system == nullptr || !here.system->kernel.starts_with(pasted.kernel));
  const bool has_other_torch =
      pasted.torch() != nullptr &&
      (!here.software.torch || !here.software.torch->version.starts_with(pasted.torch()->version));
  if (pasted.is_windows() && here.windows == nullptr) return false;
  return std::ranges::all_of(pasted.gpus, is_here) && !has_other_kernel && !has_other_torch;
}

Report judge_paste(const PastedMachine& pasted) {
  const Application application{{.environment = variables_of(pasted)}, software_from(pasted)};
  Inspection inspection{.platform = platform_from(pasted), .applications = {application}};
  for (const PastedGpu& gpu : pasted.gpus.empty() ? std::vector<PastedGpu>(1) : pasted.gpus)
    inspection.gpus.push_back(gpu_from(gpu, inspection.gpus.size(), application.process.environment));
  const Strings checks = decidable_checks(pasted, application.software);
  const auto record = std::make_shared<Record>(Record{.request = {.level = Level::passive}, .inspection = inspection});
  Report report = judge(record, {.only = checks}, {});
  std::erase_if(report.findings, [&](const Finding& finding) {
    // That the paste does not name a GPU's target says nothing about the driver, and a variable may be set unseen.
    const bool is_guess =
        finding.id == "rocm.target"_check && !report.gpus[static_cast<size_t>(finding.gpu->value)].target;
    return !finding.id.matches_any_of(checks) || is_guess || finding.status < Status::warn;
  });
  return report;
}

}  // namespace rocmcheck
