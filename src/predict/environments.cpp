#include "predict/environments.h"

#include "base/lists.h"
#include "model/gpu.h"
#include "predict/coverage.h"
#include "predict/gpu_choice.h"
#include "predict/ollama.h"

namespace rocmcheck {
namespace {

// A GPU and the target that it is to run as.
struct Assignment {
  GpuIndex gpu;
  GfxTarget target;
  bool needs_override = false;
};

// One way to run: which GPUs work and as what, which ones programs see, and the overrides that bring it about.
struct Arrangement {
  std::vector<Assignment> assignments;
  std::vector<GpuIndex> visible;
  Environment overrides;

  bool assigns(GpuIndex gpu) const { return first_with(assignments, &Assignment::gpu, gpu) != nullptr; }
};

// Older HIP loads code for all visible GPUs at once, so even one that nobody uses can get in the way.
enum class IdleGpus : uint8_t { shown, hidden };

class Proposer {
 public:
  Proposer(const Setup& setup, OverrideMode mode)
      : setup_(setup),
        mode_(mode),
        as_given_(predict_runtime(setup, setup.environment)),
        intended_(intended_gpus(setup, as_given_)) {
    for (const GpuIndex gpu : chosen_gpus(setup, as_given_)) {
      // A filter is never widened, not even for a GPU that --gpu names.
      if (!intended_.empty() && !contains(intended_, gpu)) continue;
      chosen_.push_back(gpu);
      options_[gpu] = permitted_targets(setup.gpu(gpu));
      most_options_ = std::max(most_options_, options_[gpu].size());
    }
  }

  std::vector<EnvironmentChange> proposals() const {
    std::vector<EnvironmentChange> changes;
    if (is_fit_as_given()) changes.emplace_back();
    add_once(changes, change_for(assignments_of_rank(0), IdleGpus::shown));
    if (changes.front().empty()) add_once(changes, change_for(assignments_of_rank(0), IdleGpus::hidden));
    for (size_t rank = 1; rank < most_options_; ++rank)
      add_once(changes, change_for(assignments_of_rank(rank), IdleGpus::shown));
    return changes;
  }

 private:
  bool is_permitted(const OverrideRating& rating) const {
    if (rating.rating == Rating::native) return true;
    // With no code installed there is nothing to pose for.
    if (mode_ == OverrideMode::off || !setup_.has_gpu_code()) return false;
    return rating.is_sound() || mode_ == OverrideMode::risky;
  }

  std::vector<GfxTarget> permitted_targets(const Gpu& gpu) const {
    std::vector<GfxTarget> targets;
    for (const Substitute& substitute : runnable_targets(setup_, gpu)) {
      if (is_permitted(substitute.rating)) targets.push_back(substitute.target);
    }
    return targets;
  }

  // Each GPU takes its option of that rank, or its last if it has fewer.
  std::vector<Assignment> assignments_of_rank(size_t rank) const {
    std::vector<Assignment> assignments;
    for (const auto& [gpu, targets] : options_) {
      if (targets.empty()) continue;
      const GfxTarget target = targets[std::min(rank, targets.size() - 1)];
      assignments.push_back({gpu, target, target != setup_.gpu(gpu).target});
    }
    return assignments;
  }

  bool is_harmed_as_given(GpuIndex gpu) const {
    const auto& real = setup_.gpu(gpu).target;
    const auto posed = as_given_.target_of(gpu);
    return real && posed && mode_ != OverrideMode::risky && rate_override(*real, *posed).rating == Rating::harmful;
  }

  bool works_as_given(GpuIndex gpu) const {
    const auto target = as_given_.target_of(gpu);
    return target && can_run_as(setup_, setup_.gpu(gpu), *target, setup_.environment);
  }

  // An integrated GPU that has no code of its own, and that programs would take as their first device.
  std::optional<GpuIndex> idle_leader_of(const std::vector<GpuIndex>& visible) const {
    if (visible.empty() || contains(chosen_, visible.front())) return std::nullopt;
    if (picks_own_gpus(setup_) && !is_harmed_as_given(visible.front())) return std::nullopt;
    const Gpu& first = setup_.gpu(visible.front());
    if (!first.integrated || runs_natively(setup_, first)) return std::nullopt;
    return first.index;
  }

  bool is_fit_as_given() const {
    if (!as_given_.overrides_parse) return false;
    size_t working = 0;
    for (const GpuIndex gpu : chosen_) {
      if (is_harmed_as_given(gpu)) return false;
      if (works_as_given(gpu)) ++working;
    }
    // Where no change would help, the user's own environment is what gets judged.
    if (working < chosen_.size()) return working == 0 && most_options_ == 0;
    const auto leader = idle_leader_of(intended_);
    return !leader || (works_as_given(*leader) && !is_harmed_as_given(*leader));
  }

  // GPUs that cannot work are hidden, but only for the sake of one that can.
  Arrangement arrange(const std::vector<Assignment>& assignments, IdleGpus idle) const {
    Arrangement arrangement{assignments, intended_};
    const bool any_works = std::ranges::any_of(intended_, [&](GpuIndex gpu) { return arrangement.assigns(gpu); });
    if (!any_works) return arrangement;
    std::erase_if(arrangement.visible, [&](GpuIndex gpu) {
      if (arrangement.assigns(gpu)) return false;
      return contains(chosen_, gpu) || idle == IdleGpus::hidden;
    });
    // Hiding one GPU brings the next to the front.
    while (const auto leader = idle_leader_of(arrangement.visible)) std::erase(arrangement.visible, *leader);
    return arrangement;
  }

  // The common variable reaches every visible GPU, so all that work must want that target, and it must harm no other.
  bool suits_all(const Arrangement& arrangement, GfxTarget target) const {
    for (const Assignment& assignment : arrangement.assignments) {
      if (assignment.target != target) return false;
    }
    const auto is_unharmed = [&](GpuIndex gpu) {
      const auto& real = setup_.gpu(gpu).target;
      return arrangement.assigns(gpu) || !real || rate_override(*real, target).is_sound();
    };
    return std::ranges::all_of(intended_.empty() ? chosen_ : arrangement.visible, is_unharmed);
  }

  bool can_override_each_node(const Arrangement& arrangement) const {
    const auto has_number = [&](const Assignment& one) { return as_given_.node_numbers.contains(one.gpu); };
    return has_per_node_override(setup_) && std::ranges::all_of(arrangement.assignments, has_number);
  }

  // With one value for all, one GPU gets its way and those that need another are hidden. A discrete GPU goes before
  // an integrated one, and then native code before an override.
  Arrangement settled_on_one_value(Arrangement arrangement) const {
    const Assignment favourite = std::ranges::min(arrangement.assignments, {}, [&](const Assignment& one) {
      return std::pair(setup_.gpu(one.gpu).integrated, one.needs_override);
    });
    if (favourite.needs_override) {
      arrangement.overrides[kOverrideVariable] = favourite.target.override_value();
      std::erase_if(arrangement.assignments, [&](const Assignment& one) { return one.target != favourite.target; });
    } else {
      std::erase_if(arrangement.assignments, [](const Assignment& one) { return one.needs_override; });
    }
    std::erase_if(arrangement.visible, [&](GpuIndex gpu) { return !arrangement.assigns(gpu); });
    return arrangement;
  }

  Arrangement with_overrides(Arrangement arrangement) const {
    const auto posing = filtered(arrangement.assignments, &Assignment::needs_override);
    if (posing.empty()) return arrangement;
    if (suits_all(arrangement, posing.front().target)) {
      arrangement.overrides[kOverrideVariable] = posing.front().target.override_value();
    } else if (can_override_each_node(arrangement)) {
      for (const Assignment& one : posing)
        arrangement.overrides[per_node_variable(as_given_.node_numbers.at(one.gpu))] = one.target.override_value();
    } else if (!intended_.empty()) {
      return settled_on_one_value(arrangement);
    }
    return arrangement;
  }

  // An override changes which GPUs the runtime knows, and with that what the numbers in a filter mean.
  std::optional<std::string> filter_that_shows(const std::vector<GpuIndex>& visible,
                                               const EnvironmentChange& change) const {
    const RuntimeView view = predict_runtime(setup_, change.applied_to(setup_.environment));
    const auto known = filtered(visible, [&](GpuIndex gpu) { return contains(view.hsa, gpu); });
    if (known.empty() || view.hip == known) return std::nullopt;
    return filter_for(known, view.hsa);
  }

  EnvironmentChange change_for(const std::vector<Assignment>& assignments, IdleGpus idle) const {
    const Arrangement arrangement = with_overrides(arrange(assignments, idle));
    EnvironmentChange change;
    if (setup_.windows == nullptr)
      change = removal_of_overrides(setup_.environment).then({.set = arrangement.overrides});
    for (const Assignment& one : arrangement.assignments) {
      // A target is an option even if it runs only with xnack off.
      if (!can_run_as(setup_, setup_.gpu(one.gpu), one.target, setup_.environment)) change.set["HSA_XNACK"] = "0";
    }
    if (const auto filter = filter_that_shows(arrangement.visible, change)) change.set[kHipFilter] = *filter;
    return change.effective_in(setup_.environment);
  }

  const Setup& setup_;
  OverrideMode mode_;
  RuntimeView as_given_;
  std::vector<GpuIndex> intended_;
  std::vector<GpuIndex> chosen_;
  std::map<GpuIndex, std::vector<GfxTarget>> options_;  // Of each chosen GPU, best first.
  size_t most_options_ = 0;
};

}  // namespace

std::vector<EnvironmentChange> propose_environments(const Setup& setup, OverrideMode mode) {
  const EnvironmentChange nothing;
  if (!setup.request.expects_amd_gpu() || setup.gpus.empty() || falls_back_on_vulkan(setup)) return {nothing};
  if (setup.has_unknown_order()) return {nothing};
  // Each of an image's targets stands for another machine, so only a single one has one environment.
  if (setup.platform == PlatformKind::image && setup.gpus.size() > 1) return {nothing};
  return Proposer(setup, mode).proposals();
}

}  // namespace rocmcheck
