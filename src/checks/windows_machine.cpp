// Windows itself: the display driver, and the settings that bear on computing.

#include "catalog/windows.h"
#include "checks/areas.h"
#include "checks/review.h"
#include "checks/windows_advice.h"
#include "model/gpu.h"
#include "model/platform.h"

namespace rocmcheck {
namespace {

Outcome adapter_is_down(const Gpu& gpu) {
  const DisplayAdapter& adapter = gpu.adapter.value();
  if (adapter.problem == 0) return fail("{} has only Windows' basic display driver", gpu).fix(update_adrenalin());
  const DeviceProblem& problem = device_problem(adapter.problem);
  return fail("{} does not run: {}", gpu, problem.meaning).fix({problem.fix, {}, problem.needs});
}

std::string state_of_adapter(const Gpu& gpu) {
  const DisplayAdapter& adapter = gpu.adapter.value();
  Strings facts = {adapter.hardware_id};
  if (adapter.problem != 0) facts.push_back(text("code {} in the Device Manager", adapter.problem));
  if (adapter.memory_bytes) facts.push_back(byte_size(*adapter.memory_bytes) + " of video memory");
  if (const std::string driver = driver_versions(gpu); !driver.empty()) facts.push_back(driver);
  return text("GPU {}: {}", gpu.index, join(facts));
}

}  // namespace

Outcome check_windows_driver(const Context& context) {
  const auto listed = filtered(context.gpus, [](const Gpu& gpu) { return gpu.adapter.has_value(); });
  if (listed.empty()) return not_applicable();
  const bool any_works = !context.as_given.reachable.empty();
  // People switch an integrated GPU off on purpose, and rocmcheck itself suggests it.
  const Gpu* down = first_where(listed, [&](const Gpu& gpu) {
    if (!context.request.gpus.empty() && !contains(context.request.gpus, gpu.index)) return false;
    const bool may_rest = any_works && gpu.integrated && context.request.gpus.empty();
    return !gpu.adapter->works() && !may_rest;
  });
  const Strings states = mapped(listed, state_of_adapter);
  if (down == nullptr)
    return pass("AMD's driver runs {}", count_of(context.as_given.reachable.size(), "GPU")).evidence_lines(states);
  return adapter_is_down(*down).evidence_lines(states).blocks(!any_works || context.request.gpus.size() == 1);
}

Outcome check_adrenalin(const Context& context) {
  const auto& adapter = context.gpu().adapter;
  if (!adapter || !context.software.has_rocm_torch()) return not_applicable();
  const std::string& torch = context.software.torch->version;
  const DriverNeed* need = driver_needed_by(torch);
  if (need == nullptr) return not_applicable();
  const auto installed = Version::parse(adapter->adrenalin_version);
  if (!installed) return skip("The driver does not say which Adrenalin it is; this PyTorch is made for {}", need->name);
  if (need->adrenalin.holds(*installed)) return pass("Adrenalin {} suits this PyTorch", adapter->adrenalin_version);
  return warn("This PyTorch is made for {}, and the driver is {}", need->name, adapter->adrenalin_version)
      .evidence("PyTorch {}; {}", torch, driver_versions(context.gpu()))
      .fix({text("Install {} from amd.com. Windows Update may put another driver back.", need->name),
            {},
            {Need::reboot}});
}

Outcome check_tdr(const Context& context) {
  const Tdr& tdr = context.windows->tdr;
  const std::string key = R"(HKLM\SYSTEM\CurrentControlSet\Control\GraphicsDrivers)";
  constexpr uint64_t kRecovers = 3;
  constexpr uint64_t kUsualDelay = 2;
  if (tdr.level.value_or(kRecovers) == kRecovers)
    return pass("Windows resets a GPU that does not answer for {} s", tdr.delay_seconds.value_or(kUsualDelay));
  return warn("A GPU that hangs will {} Windows", tdr.level == 0U ? "freeze" : "crash")
      .evidence("{}: TdrLevel is {}, and is {} by default", key, *tdr.level, kRecovers)
      .fix({"Remove that value in a window that runs as administrator, and restart.",
            {ShellCommand("reg delete {} /v TdrLevel /f", {key})},
            {Need::reboot}});
}

Outcome check_resets(const Context& context) {
  constexpr size_t kShown = 3;
  const auto& log = context.system->log;
  if (!log) return skip("The System log cannot be read");
  if (log->empty()) return pass("Windows has not reset an AMD GPU in 30 days");
  Outcome found =
      warn("Windows has reset an AMD GPU {} in 30 days", log->size() == 1 ? "once" : text("{} times", log->size()));
  for (size_t i = 0; i < std::min(log->size(), kShown); ++i)
    found.evidence("System log, event 4101, {}", (*log)[i].content);
  return found
      .fix({"Results from those times cannot be trusted. If it was computing then, take back any overclock or "
            "undervolt, and try smaller batches."})
      .fix(update_adrenalin());
}

// Windows backs video memory with commit, so that it can page it out.
Outcome check_page_file(const Context& context) {
  const PageFiles& files = context.windows->page_files;
  if (context.chosen.empty()) return not_applicable();
  if (files.can_grow) return pass("Windows can grow its page file");
  uint64_t video = 0;
  for (const GpuIndex gpu : context.chosen) video += context.gpu(gpu).memory_bytes().value_or(0);
  const uint64_t memory = context.system->memory_bytes;
  // A model is loaded into memory first, and its copy on the GPU counts too. Windows and the desktop need their part.
  constexpr uint64_t kForWindows = 8ULL << 30U;
  if (memory + files.most_bytes >= (2 * video) + kForWindows)
    return pass("Programs can commit {}", byte_size(memory + files.most_bytes));
  Outcome found = warn("The page file is held to {}, so large models can fail to load", byte_size(files.most_bytes));
  if (files.most_bytes == 0) found = warn("There is no page file, so large models can fail to load");
  return found
      .evidence("Programs can commit {} with {} of memory, and the {} of video memory count against that",
                byte_size(memory + files.most_bytes), byte_size(memory), byte_size(video))
      .fix({"Under Advanced, Virtual memory, let Windows manage the size of the page file.",
            {"SystemPropertiesPerformance.exe"},
            {Need::reboot}});
}

}  // namespace rocmcheck
