#include "checks/selection.h"

#include <ranges>

#include "base/lists.h"
#include "model/origin.h"
#include "model/software.h"
#include "predict/ollama.h"

namespace rocmcheck {
namespace {

bool is_demanded(const Check& check, const Policy& policy) {
  if (check.insists != Insists::for_policy) return false;
  if (check.id == "gpu.policy"_check) return !policy.gpus.empty();
  if (check.id == "kernels.policy"_check) return !policy.code.targets.empty();
  return !policy.versions.empty();
}

Result<void> validate_globs(std::string_view option, const Strings& globs) {
  for (const auto& glob : globs) {
    if (std::ranges::any_of(all_checks(), [&](const Check& check) { return check.id.matches(glob); })) continue;
    return failure("{} {} matches no check.{} `rocmcheck explain` lists them.", option, glob,
                   suggestion(glob, check_ids()));
  }
  return {};
}

}  // namespace

bool is_of_application(const CheckId& id) {
  if (id.matches_any_of({"gpu.support", "gpu.vendor", "driver.version", "driver.known_bugs"})) return true;
  return !id.matches_any_of({"gpu.*", "pcie.*", "driver.*", "wsl.device", "access.sudo", "container.engine",
                             "rocm.packages", "windows.driver", "windows.tdr", "windows.resets", "windows.page_file",
                             "*.policy", "run.selection"});
}

bool concerns(const Check& check, const Setup& setup) {
  if (check.suite == Suite::soak) return setup.request.soak_seconds.has_value();
  if (setup.request.watches_program || check.suite == Suite::program)
    return setup.request.watches_program && check.suite == Suite::program;
  const Origin& origin = setup.origin;
  const Stack& stack = setup.software.stack;
  const bool stands_for_nothing = origin.name.empty() && origin.is_one_of_several;
  if (origin.error.empty() && !stack.ggml && !stands_for_nothing) return true;
  if (!is_of_application(check.id)) return true;
  if (!origin.error.empty()) return check.id == "app.files"_check;
  if (check.id.area() == "torch" || !check.is_about_amd()) return false;
  if (stands_for_nothing) return stack.rocm.has_value();
  return check.id.area() == "app" || ggml_computes_with_rocm(setup);
}

bool is_named(const Check& check, const Selection& selection) {
  return selection.only.empty() || check.id.matches_any_of(selection.only) ||
         check.id.matches_any_of(selection.require);
}

bool is_skipped(const Check& check, const Selection& selection) { return check.id.matches_any_of(selection.skip); }

std::vector<const Check*> selected_checks(const Selection& selection, Level level) {
  std::vector<const Check*> selected;
  std::vector<CheckId> prerequisites;
  for (const Check& check : std::views::reverse(all_checks())) {
    if (check.level > level || check.scope == Scope::run) continue;
    if (!is_named(check, selection) && !is_demanded(check, selection.policy) && !contains(prerequisites, check.id))
      continue;
    selected.push_back(&check);
    append(prerequisites, check.after);
  }
  std::ranges::reverse(selected);
  return selected;
}

std::vector<const Check*> checks_to_run(const Selection& selection, Level level) {
  const auto asks_for_loading = [&](const Check& check) {
    return check.is_refuted_by_loading && check.id.matches_any_of(selection.only) && !is_skipped(check, selection);
  };
  Selection widened = selection;
  if (std::ranges::any_of(all_checks(), asks_for_loading)) append(widened.only, {"runtime.hip", "torch.import"});
  return filtered(selected_checks(widened, level),
                  [&](const Check* check) { return check->suite != Suite::none && !is_skipped(*check, selection); });
}

Result<void> validate_selection(const Selection& selection, Level level) {
  if (auto valid = validate_globs("--only", selection.only); !valid) return valid;
  if (auto valid = validate_globs("--skip", selection.skip); !valid) return valid;
  if (auto valid = validate_globs("--require", selection.require); !valid) return valid;
  for (const Check* check : selected_checks(selection, level)) {
    const bool is_meant = selection.only.empty() || check->id.matches_any_of(selection.only);
    if (is_meant && !is_skipped(*check, selection)) return {};
  }
  return failure("the selection matches no check at --level {}", name_of(level));
}

}  // namespace rocmcheck
