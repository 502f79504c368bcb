#include <functional>

#include "checks/advice.h"
#include "checks/areas.h"
#include "model/gpu.h"
#include "model/software.h"
#include "predict/coverage.h"
#include "predict/gpu_choice.h"
#include "predict/ollama.h"

namespace rocmcheck {
namespace {

Outcome with_filters(const Context& context, Outcome found) {
  for (const Filter& filter : context.as_given.filters()) {
    Evidence evidence = variable_evidence(context, filter.variable);
    std::string& first = evidence.lines.front();
    first += text(" keeps {} of {}", filter.kept.size(), count_of(filter.offered, "GPU"));
    if (filter.stopped_at) first += text("; the list ends at {}", shell_quote(*filter.stopped_at));
    found.evidence_lines(evidence);
  }
  return found;
}

// No number is right for every machine that runs an image.
Outcome judge_baked_filters(const Context& context) {
  const auto filters = apply_filters_to_any_machine(context.environment, context.rocm).filters();
  if (filters.empty()) return pass("No variable hides a GPU");
  Outcome found = warn("The image's {} picks GPUs on every machine that runs it", filters.front().variable);
  if (const Filter* emptied = first_where(filters, [](const Filter& filter) { return filter.kept.empty(); }))
    found = fail("The image's {} hides every GPU", emptied->variable);
  for (const Filter& filter : filters) found.evidence_lines(variable_evidence(context, filter.variable));
  return found.fix(change_variables(context, {.unset = mapped(filters, &Filter::variable)}));
}

Outcome hides_all(const Context& context, const Filter& culprit) {
  const bool is_stacked = context.as_given.rocr_filter && culprit.variable != kRocrFilter;
  Outcome failed = with_filters(context, fail("{} hides every GPU", culprit.variable));
  if (is_stacked)
    failed.evidence("The filters stack: {} counts from 0 among the GPUs that {} leaves", culprit.variable, kRocrFilter);
  if (!is_stacked && context.environment.contains("SLURM_JOB_ID"))
    return failed.fix({"If Slurm set it, ask for a GPU with --gres=gpu:1. Otherwise remove it."});
  if (has_text(culprit.stopped_at.value_or(""), " "))
    failed.evidence("The space is part of the value, which is then no number");
  const std::string numbers = culprit.offered > 1 ? text("numbers from 0 to {}", culprit.offered - 1) : "the number 0";
  return failed.fix(change_variables(context, {.unset = {culprit.variable}}, text("Remove it, or use {}.", numbers)));
}

Outcome in_unknown_order(const Context& context, const Gpu& integrated) {
  if (picks_own_gpus(context)) return not_applicable();
  Outcome found = warn("The integrated GPU may come first, so that programs use it");
  found.evidence("{} is visible too, and on Windows only HIP knows in which order it lists them", integrated);
  if (context.request.level == Level::passive)
    return found.fix({"Let rocmcheck ask HIP. It then says how to hide that GPU, if need be.",
                      {rerun(context, {"--level", "runtime"})}});
  return found.fix({"HIP did not list them. If that stays so, disable the integrated GPU in the Device Manager."});
}

// Guides say to set the filter to 0, or to 1, and which is right depends on the machine.
std::optional<Outcome> keeps_only_integrated(const Context& context) {
  const RuntimeView& view = context.as_given;
  const auto is_integrated = [&](GpuIndex gpu) { return context.gpu(gpu).integrated; };
  const auto cards = filtered(view.hsa, std::not_fn(is_integrated));
  const bool is_chosen = !context.request.gpus.empty() || context.environment.contains("SLURM_JOB_ID");
  if (!view.hip_filter || view.hip.empty() || cards.empty() || is_chosen) return std::nullopt;
  if (!std::ranges::all_of(view.hip, is_integrated)) return std::nullopt;
  const std::string& variable = view.hip_filter->variable;
  return with_filters(context, warn("{} keeps only the integrated GPU, and hides the card", variable))
      .evidence("It hides {}", context.gpu(cards.front()))
      .fix(Advice{Alternative{text("If that is meant, say so with --gpu {}.", view.hip.front())}})
      .fix(change_variables(context, {.set = {{variable, filter_for(cards, view.hsa)}}}, "Otherwise, keep the card."));
}

bool has_ray(const Context& context) {
  return context.software.python && first_with(context.software.python->packages, &Package::name, "ray") != nullptr;
}

}  // namespace

Outcome check_visibility_filter(const Context& context) {
  if (context.image != nullptr) return judge_baked_filters(context);
  const RuntimeView& view = context.as_given;
  const std::vector<Filter> filters = view.filters();
  if (filters.empty()) return pass("No variable hides a GPU");
  if (view.reachable.empty()) return skip("There is no GPU to filter");
  const std::vector<GpuIndex> intended = intended_gpus(context, view);
  const Filter* emptied = first_where(filters, [](const Filter& filter) { return filter.kept.empty(); });
  if (intended.empty() && emptied != nullptr) return hides_all(context, *emptied);
  for (const GpuIndex gpu : context.request.gpus) {
    if (contains(intended, gpu) || !contains(view.reachable, gpu)) continue;
    return with_filters(context, fail("--gpu names GPU {}, which {} hides", gpu, filters.back().variable))
        .fix({"rocmcheck never widens a filter, since a scheduler may have set it. Change it yourself if the GPU is "
              "yours."})
        .blocks(context.request.gpus.size() == 1);
  }
  const Filter* cut = first_where(filters, [](const Filter& filter) {
    return filter.stopped_at && filter.stopped_at != "-1" && !filter.kept.empty();
  });
  if (cut != nullptr) {
    return with_filters(context,
                        warn("{} is read only up to {}", cut->variable, shell_quote(cut->stopped_at.value_or(""))))
        .fix({text("Write plain numbers from 0 to {}, once each, joined by commas and without spaces.",
                   cut->offered - 1)});
  }
  if (has_ray(context) && view.rocr_filter) {
    return with_filters(context, warn("Some releases of Ray refuse to start while {} is set", kRocrFilter))
        .fix(change_variables(context, {{{kHipFilter, filter_for(intended, view.reachable)}}, {kRocrFilter}}));
  }
  if (context.has_unknown_order())
    return with_filters(context, pass("Programs see {}, which are taken to be GPU {}", count_of(intended.size(), "GPU"),
                                      join(intended)));
  return with_filters(context, pass("Programs see GPU {}", join(intended)));
}

Outcome check_integrated_gpu(const Context& context) {
  const std::vector<GpuIndex>& visible = context.as_given.hip;
  if (context.has_unknown_order() && context.as_given.hip_filter) return not_applicable();
  if (const auto found = keeps_only_integrated(context)) return *found;
  const auto discrete = filtered(
      visible, [&](GpuIndex gpu) { return !context.gpu(gpu).integrated && !context.is_hidden_by_remedy(gpu); });
  const GpuIndex* index = first_where(visible, [&](GpuIndex gpu) { return context.gpu(gpu).integrated; });
  if (index == nullptr || discrete.empty() || contains(context.request.gpus, *index)) return not_applicable();
  if (context.has_unknown_order()) return in_unknown_order(context, context.gpu(*index));
  const Gpu& integrated = context.gpu(*index);
  const GfxTarget target = context.as_given.target_of(*index).value_or(GfxTarget{});
  const bool has_code = can_run_as(context, integrated, target, context.environment);
  const bool is_hidden = context.is_hidden_by_remedy(*index);
  if (picks_own_gpus(context) && !is_hidden) return not_applicable();
  const EnvironmentChange only_discrete{.set = {{kHipFilter, filter_for(discrete, context.as_given.hsa)}}};
  const Advice hide = change_variables(
      context, is_hidden ? context.change : only_discrete,
      text("Hide it. If programs still trip over it, disable it in the {}.",
           context.windows != nullptr ? "Device Manager" : "firmware settings; do not unbind its driver"));
  const std::string order = text("The devices are, in order: {}",
                                 join(mapped(visible, [&](GpuIndex gpu) { return context.gpu(gpu).str(); })));
  if (*index == visible.front()) {
    const bool breaks_programs = !has_code && !contains(context.chosen, *index);
    return outcome(breaks_programs ? Status::fail : Status::warn, "The integrated GPU is cuda:0, so programs use it{}",
                   has_code ? "" : text(", and there are no kernels for {}", target))
        .evidence("{}", order)
        .fix(hide)
        .blocks(false);
  }
  if (has_code || context.remedied.target_of(*index) != target)
    return pass("The discrete GPU comes before the integrated one");
  return warn("There are no kernels for the integrated GPU ({}), which can break programs that see it", target)
      .evidence("{}", order)
      .fix(hide);
}

}  // namespace rocmcheck
