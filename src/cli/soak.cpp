// `rocmcheck soak`.

#include "cli/check.h"

namespace rocmcheck {
namespace {

// Without --level or --only, nothing is tested before the load but the cards' health, and what the load relies on.
void select_soak(DiagnosisSettings& settings) {
  Selection& selection = settings.selection;
  if (!settings.root.empty() || !settings.from.empty())
    reject("soak loads the machine that it runs on, so it takes neither --from nor --root");
  if (settings.request.cpu_only) reject("soak loads GPUs, so it does not take --cpu-only");
  if (settings.request.libtorch) reject("soak runs in Python, so it does not take --libtorch");
  if (settings.request.level < Level::standard) reject("soak runs PyTorch, so its --level is standard or full");
  for (const CheckId& id : {"soak.results"_check, "soak.safety"_check}) {
    if (id.matches_any_of(selection.skip))
      reject("--skip leaves out {}, without which a soak that failed would pass", id);
  }
  if (selection.only.empty() && !settings.was_given("level")) selection.only = {"gpu.*", "pcie.*"};
  if (!selection.only.empty()) selection.only.emplace_back("soak.*");
}

}  // namespace

Subcommand soak_command() {
  constexpr double kDefaultSeconds = 600;
  const auto settings = std::make_shared<CheckSettings>();
  Request& request = settings->diagnosis.request;
  request.soak_seconds = kDefaultSeconds;
  const Option duration{"--for", "TIME", "How long to load the GPUs, such as 90s, 10m or 2h; default 10m",
                        [&request](const auto& given) { request.soak_seconds = duration_from(given).count(); }};
  const auto run = [settings](const Strings&) {
    select_soak(settings->diagnosis);
    return run_check(*settings);
  };
  return {"soak", "", "Load the GPUs for a time, and check every result",
          joined({{duration}, check_options(*settings)}), run};
}

}  // namespace rocmcheck
