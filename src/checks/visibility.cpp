#include "checks/advice.h"
#include "checks/areas.h"

namespace rocmcheck {
namespace {

Outcome with_filters(const Context& context, Outcome found) {
  for (const Filter& filter : context.as_given.filters) {
    Strings evidence = variable_evidence(context, filter.variable);
    evidence.front() += text(" keeps {} of {}", filter.kept.size(), count_of(filter.offered, "GPU"));
    if (filter.stopped_at) evidence.front() += text("; the list ends at {}", shell_quote(*filter.stopped_at));
    found.evidence_lines(evidence);
  }
  return found;
}

Outcome hides_all(const Context& context, const Filter& culprit) {
  const bool is_stacked = &culprit != &context.as_given.filters.front();
  Outcome failed = with_filters(context, fail("{} hides every GPU", culprit.variable));
  if (is_stacked)
    failed.evidence("The filters stack: {} counts from 0 among the GPUs that {} leaves", culprit.variable, kRocrFilter);
  if (!is_stacked && context.environment.contains("SLURM_JOB_ID"))
    return failed.fix({"If Slurm set it, ask for a GPU with --gres=gpu:1. Otherwise remove it."});
  return failed.fix(
      change_variables(context, {.unset = {culprit.variable}},
                       text("Remove it, or use numbers from 0 to {}.", std::max<size_t>(culprit.offered, 1) - 1)));
}

bool has_ray(const Context& context) {
  return context.software.python && first_with(context.software.python->packages, &Package::name, "ray") != nullptr;
}

}  // namespace

Outcome check_visibility_filter(const Context& context) {
  if (context.facts.image) return check_baked_filters(context);
  const RuntimeView& view = context.as_given;
  if (view.filters.empty()) return pass("No variable hides a GPU");
  if (view.reachable.empty()) return skip("There is no GPU to filter");
  const std::vector<int> intended = intended_gpus(context.facts, view);
  const Filter* emptied = first_where(view.filters, [](const Filter& filter) { return filter.kept.empty(); });
  if (intended.empty() && emptied != nullptr) return hides_all(context, *emptied);
  for (const int gpu : context.facts.request.gpus) {
    if (contains(intended, gpu) || !contains(view.reachable, gpu)) continue;
    return with_filters(context, fail("--gpu names GPU {}, which {} hides", gpu, view.filters.back().variable))
        .fix({"rocmcheck never widens a filter, since a scheduler may have set it. Change it yourself if the GPU is "
              "yours."})
        .blocks(context.facts.request.gpus.size() == 1);
  }
  const Filter* cut = first_where(view.filters, [](const Filter& filter) {
    return filter.stopped_at && filter.stopped_at != "-1" && !filter.kept.empty();
  });
  if (cut != nullptr) {
    return with_filters(context,
                        warn("{} is read only up to {}", cut->variable, shell_quote(cut->stopped_at.value_or(""))))
        .fix({text("Write plain numbers from 0 to {}, once each, joined by commas and without spaces.",
                   cut->offered - 1)});
  }
  if (has_ray(context) && view.filters.front().variable == kRocrFilter) {
    RuntimeView unfiltered{.hsa = view.reachable};
    return with_filters(context, warn("Some releases of Ray refuse to start while {} is set", kRocrFilter))
        .fix(change_variables(context, {{{kHipFilter, unfiltered.filter_for(intended)}}, {kRocrFilter}}));
  }
  return with_filters(context, pass("Programs see GPU {}", join(intended)));
}

Outcome check_integrated_gpu(const Context& context) {
  const Facts& facts = context.facts;
  const std::vector<int>& visible = context.as_given.hip;
  const auto discrete =
      filtered(visible, [&](int gpu) { return !facts.gpu(gpu).integrated && !context.is_hidden_by_remedy(gpu); });
  const int* index = first_where(visible, [&](int gpu) { return facts.gpu(gpu).integrated; });
  if (index == nullptr || discrete.empty() || contains(facts.request.gpus, *index)) return not_applicable();
  const Gpu& integrated = facts.gpu(*index);
  const GfxTarget target = context.as_given.target_of(*index).value_or(GfxTarget{});
  const bool has_code = can_run_as(facts, integrated, target, context.environment);
  const bool is_hidden = context.is_hidden_by_remedy(*index);
  const Fix hide = change_variables(
      context,
      is_hidden ? facts.remedy.change : EnvironmentChange{.set = {{kHipFilter, context.as_given.filter_for(discrete)}}},
      "Hide it. If programs still trip over it, disable it in the firmware settings; do not unbind its driver.");
  const std::string order =
      text("The devices are, in order: {}", join(mapped(visible, [&](int gpu) { return facts.gpu(gpu).str(); })));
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
