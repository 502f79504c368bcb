#include "checks/areas.h"
#include "model/driver.h"
#include "model/gpu.h"
#include "model/software.h"
#include "model/system.h"
#include "predict/coverage.h"
#include "predict/gpu_choice.h"

namespace rocmcheck {
namespace {

Outcome judge_demands(const Strings& unmet, const std::string& subject, const std::string& fix) {
  if (unmet.empty()) return pass("{} as the policy demands", subject);
  return fail("{} not as the policy demands", subject).evidence_lines(unmet).fix({fix});
}

void check_version(const std::optional<VersionDemand>& demand, const std::string& name,
                   const std::optional<Version>& found, Strings& unmet) {
  if (demand && !(found && demand->allows(*found)))
    unmet.push_back(
        text("{} is {}, and should be {}", name, found ? found->str() : "absent or of unknown version", *demand));
}

}  // namespace

Outcome check_gpu_policy(const Context& context) {
  const GpuDemands& demands = context.policy.gpus;
  if (demands.empty()) return not_applicable();
  const auto usable = intended_gpus(context, context.as_given);
  Strings unmet;
  if (demands.count && usable.size() != demands.count)
    unmet.push_back(text("Programs get {}, and should get {}", count_of(usable.size(), "GPU"), *demands.count));
  for (const GpuIndex index : context.chosen) {
    const Gpu& gpu = context.gpu(index);
    if (!demands.targets.empty() && !contains(demands.targets, gpu.target))
      unmet.push_back(text("{} is none of {}", gpu, join(demands.targets)));
    const auto memory = gpu.memory_bytes();
    // Cards report a little less than the size on their box.
    constexpr double kReserved = 0.99;
    if (static_cast<double>(memory.value_or(0)) < demands.min_memory_gib.value_or(0) * 0x1p30 * kReserved) {
      unmet.push_back(text("{} has {}, and should have {} GiB", gpu,
                           memory ? byte_size(*memory) : "an unknown amount of memory",
                           demands.min_memory_gib.value_or(0)));
    }
  }
  return judge_demands(unmet, "The GPUs are",
                       "Check that each card is present and partitioned as intended, or change [gpus] in the policy.");
}

Outcome check_code_policy(const Context& context) {
  const auto& targets = context.policy.code.targets;
  if (targets.empty()) return not_applicable();
  Strings unmet;
  Strings files;
  if (!context.has_gpu_code()) unmet.emplace_back("No GPU code is installed");
  for (const GfxTarget target : targets) {
    for (const Component& component : context.components) {
      const Coverage coverage = coverage_of(component, loader_device(context, {}, target, context.environment));
      const bool matters = component.role == Role::required || component.role == Role::extension;
      if (!matters || coverage.state < CoverageState::partial) continue;
      unmet.push_back(text("{} does not cover {}", coverage.part->path, target));
      files.push_back(coverage.part->path);
    }
  }
  return judge_demands(unmet, "The installed GPU code is",
                       "Install builds that cover these targets, or change [code] in the policy.")
      .evidence_lines(Evidence{.mentions = {.files = files}});
}

Outcome check_version_policy(const Context& context) {
  const VersionDemands& demands = context.policy.versions;
  if (demands.empty()) return not_applicable();
  Strings unmet;
  check_version(demands.rocm, "ROCm", context.rocm, unmet);
  check_version(demands.torch, "PyTorch",
                context.software.torch ? Version::parse(context.software.torch->version) : std::nullopt, unmet);
  if (const auto gpu = context.gpu_in_question(); gpu && context.gpu(*gpu).adapter) {
    check_version(demands.driver, "Adrenalin", Version::parse(context.gpu(*gpu).adapter->adrenalin_version), unmet);
  } else if (context.system != nullptr) {
    check_version(demands.kernel, "The kernel", Version::parse(context.system->kernel), unmet);
    const std::string driver = context.driver == nullptr ? "" : context.driver->version;
    check_version(demands.driver, "AMD's driver", Version::parse(driver), unmet);
  }
  return judge_demands(unmet, "The versions are",
                       "Install versions in these ranges, or change [versions] in the policy.");
}

}  // namespace rocmcheck
