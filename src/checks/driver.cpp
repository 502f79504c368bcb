#include "catalog/known_bugs.h"
#include "catalog/patterns.h"
#include "checks/advice.h"
#include "checks/areas.h"

namespace rocmcheck {

Outcome check_driver_version(const Context& context) {
  const auto& release = context.facts.driver.release;
  const auto rocm = context.software.rocm_version();
  if (!release || !rocm) return not_applicable();
  const auto window = tested_drivers(*rocm);
  if (!window) return skip("ROCm {} is not rated", *rocm);
  if (window->holds(*release)) return pass("AMD tests ROCm {} with driver {}", *rocm, *release);
  const bool is_old = window->from && *release < *window->from;
  return warn("AMD does not test ROCm {} with driver {}", *rocm, *release)
      .evidence("amdgpu-dkms is release {}; the tested ones go from {} to before {}", *release,
                window->from.value_or(Version{0}), window->before.value_or(Version{0}))
      .fix(is_old
               ? Fix{"Update amdgpu-dkms, or remove it to use the kernel's own driver.", {}, {Need::root, Need::reboot}}
               : Fix{"If anything misbehaves, use a PyTorch that is built for a newer ROCm."});
}

Outcome check_driver_log(const Context& context) {
  if (context.facts.system.wsl) return not_applicable();
  const auto& log = context.facts.system.log;
  if (!log) return skip("The kernel log cannot be read by this user");
  std::optional<Outcome> found;
  for (const LogLine& line : *log) {
    const LogPattern* pattern = first_with(log_patterns(), &LogPattern::id, line.pattern);
    if (pattern == nullptr || pattern->title.empty()) continue;
    if (!found) found = warn("Since boot, {}", pattern->title).fix({pattern->fix});
    found->evidence("Kernel log: {}", line.content);
  }
  return found.value_or(pass("The kernel log shows no GPU hangs, resets or faults"));
}

Outcome check_known_bugs(const Context& context, const std::string& id) {
  std::optional<Outcome> found;
  for (const KnownBug& bug : known_bugs()) {
    const auto is_set = [&](const auto& entry) { return value_of(context.environment, entry.first) == entry.second; };
    if (bug.check != id || (!bug.set.empty() && std::ranges::all_of(bug.set, is_set))) continue;
    const auto evidence = evidence_of_bug(bug, context.facts, context.gpu());
    if (!evidence) continue;
    if (found) {
      found->evidence("Also: {}. {}", bug.title, bug.fix);
    } else {
      found = warn("{}", bug.title)
                  .fix(bug.set.empty() ? Fix{bug.fix, {}, bug.needs}
                                       : change_variables(context, {.set = bug.set}, bug.fix));
    }
    found->evidence("{}; see {}", join(*evidence, "; "), bug.source);
  }
  if (found) return *found;
  return id == "driver.known_bugs" ? pass("No known-bad combination of kernel, firmware and ROCm") : not_applicable();
}

}  // namespace rocmcheck
