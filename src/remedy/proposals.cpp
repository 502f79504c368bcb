#include "remedy/proposals.h"

#include "base/lists.h"
#include "catalog/gpu_choice.h"

namespace rocmcheck {
namespace {

// The target that each GPU is to run as.
using Assignment = std::map<int, GfxTarget>;

class Planner {
 public:
  explicit Planner(const Facts& facts)
      : facts_(facts),
        environment_(facts.process.environment),
        as_given_(predict_runtime(facts, environment_)),
        intended_(intended_gpus(facts, as_given_)),
        chosen_(filtered(chosen_gpus(facts, as_given_),
                         [&](int gpu) { return intended_.empty() || contains(intended_, gpu); })) {}

  std::vector<EnvironmentChange> proposals() const {
    std::map<int, std::vector<GfxTarget>> options;
    size_t most = 0;
    for (const int gpu : chosen_) {
      options[gpu] = permitted_targets(facts_.gpu(gpu));
      most = std::max(most, options[gpu].size());
    }
    std::vector<EnvironmentChange> changes;
    if (is_fit_as_given(options)) changes.emplace_back();
    for (size_t rank = 0; rank < std::max<size_t>(most, 1); ++rank) {
      Assignment assignment;
      for (const auto& [gpu, targets] : options) {
        if (!targets.empty()) assignment[gpu] = targets[std::min(rank, targets.size() - 1)];
      }
      add_once(changes, realise(assignment, false));
      // Older HIP loads code for all visible GPUs at once, so even an idle one can get in the way.
      if (rank == 0 && changes.front().empty()) add_once(changes, realise(assignment, true));
    }
    return changes;
  }

 private:
  bool is_permitted(const OverrideRating& rating) const {
    if (facts_.request.override_ == OverrideMode::off) return rating.rating == Rating::native;
    return rating.is_sound() || facts_.request.override_ == OverrideMode::risky;
  }

  bool may_launch(const Gpu& gpu, GfxTarget target) const {
    return !gpu.target || rate_override(*gpu.target, target).rating != Rating::harmful ||
           facts_.request.override_ == OverrideMode::risky;
  }

  // With no code installed there is nothing to pose for.
  std::vector<GfxTarget> permitted_targets(const Gpu& gpu) const {
    const bool has_code = first_with(facts_.software.components, &Component::role, Role::required) != nullptr;
    std::vector<GfxTarget> targets;
    for (const Substitute& one : runnable_targets(facts_, gpu)) {
      if (is_permitted(one.rating) && (has_code || one.target == gpu.target)) targets.push_back(one.target);
    }
    return targets;
  }

  bool works_as_given(const Gpu& gpu) const {
    const auto target = as_given_.target_of(gpu.index);
    return target && can_run_as(facts_, gpu, *target, environment_);
  }

  bool is_fit_as_given(const std::map<int, std::vector<GfxTarget>>& options) const {
    const auto is_launchable = [&](int gpu) {
      return may_launch(facts_.gpu(gpu), as_given_.target_of(gpu).value_or(GfxTarget{}));
    };
    if (!as_given_.overrides_parse || !std::ranges::all_of(chosen_, is_launchable)) return false;
    const auto works = [&](int gpu) { return works_as_given(facts_.gpu(gpu)); };
    if (std::ranges::all_of(chosen_, works)) return !is_in_the_way();
    // Where no change would help, the user's own is what gets judged.
    return std::ranges::none_of(chosen_, works) &&
           std::ranges::all_of(options, [](const auto& entry) { return entry.second.empty(); });
  }

  // An integrated GPU that has no code of its own, and that programs would take as their first device.
  bool has_idle_leader() const {
    if (intended_.empty() || contains(chosen_, intended_.front())) return false;
    const Gpu& first = facts_.gpu(intended_.front());
    return first.integrated && !can_run_as(facts_, first, first.target.value_or(GfxTarget{}), environment_);
  }

  bool is_in_the_way() const {
    if (!has_idle_leader()) return false;
    const Gpu& first = facts_.gpu(intended_.front());
    return !works_as_given(first) || !may_launch(first, as_given_.target_of(first.index).value_or(GfxTarget{}));
  }

  bool suits_all(GfxTarget target, const Assignment& assignment, const std::vector<int>& visible) const {
    const auto is_unharmed = [&](int gpu) {
      const auto& real = facts_.gpu(gpu).target;
      return assignment.contains(gpu) || !real || rate_override(*real, target).is_sound();
    };
    return std::ranges::all_of(assignment, [&](const auto& entry) { return entry.second == target; }) &&
           std::ranges::all_of(visible, is_unharmed);
  }

  bool poses(const Assignment::value_type& entry) const { return entry.second != facts_.gpu(entry.first).target; }

  // One value for all. A discrete GPU goes before an integrated one, and then native code before an override.
  void settle_on_one(Assignment& assignment, std::vector<int>& visible, EnvironmentChange& change) const {
    const auto leader = *std::ranges::min_element(
        assignment, {}, [&](const auto& entry) { return std::pair(facts_.gpu(entry.first).integrated, poses(entry)); });
    if (poses(leader)) change.set[kOverrideVariable] = leader.second.override_value();
    std::erase_if(assignment,
                  [&](const auto& entry) { return poses(leader) ? entry.second != leader.second : poses(entry); });
    std::erase_if(visible, [&](int gpu) { return !assignment.contains(gpu); });
  }

  void set_overrides(Assignment& assignment, std::vector<int>& visible, EnvironmentChange& change) const {
    const auto* posing = first_where(assignment, [&](const auto& entry) { return poses(entry); });
    if (posing == nullptr) return;
    const auto has_number = [&](const auto& entry) { return as_given_.node_numbers.contains(entry.first); };
    if (suits_all(posing->second, assignment, intended_.empty() ? chosen_ : visible)) {
      change.set[kOverrideVariable] = posing->second.override_value();
    } else if (has_per_node_override(facts_) && std::ranges::all_of(assignment, has_number)) {
      for (const auto& entry : assignment) {
        if (poses(entry))
          change.set[per_node_variable(as_given_.node_numbers.at(entry.first))] = entry.second.override_value();
      }
    } else if (!intended_.empty()) {
      settle_on_one(assignment, visible, change);
    }
  }

  // An override changes which GPUs the runtime knows, and with that what the numbers in a filter mean.
  void keep_only(const std::vector<int>& visible, EnvironmentChange& change) const {
    const RuntimeView view = predict_runtime(facts_, change.applied_to(environment_));
    const auto kept = filtered(visible, [&](int gpu) { return contains(view.hsa, gpu); });
    if (view.hip == kept || (kept.empty() && !visible.empty())) return;
    change.set[kHipFilter] = view.filter_for(kept);
  }

  EnvironmentChange realise(Assignment assignment, bool hide_idle) const {
    EnvironmentChange change{.unset = mapped(overrides_in(environment_), &Environment::value_type::first)};
    std::vector<int> visible = intended_;
    const bool any_works = std::ranges::any_of(visible, [&](int gpu) { return assignment.contains(gpu); });
    if (any_works && has_idle_leader()) visible.erase(visible.begin());
    std::erase_if(visible, [&](int gpu) {
      return any_works && !assignment.contains(gpu) && (hide_idle || contains(chosen_, gpu));
    });
    set_overrides(assignment, visible, change);
    for (const auto& [gpu, target] : assignment) {
      if (!can_run_as(facts_, facts_.gpu(gpu), target, environment_)) change.set["HSA_XNACK"] = "0";
    }
    if (!visible.empty()) keep_only(visible, change);
    std::erase_if(change.unset, [&](const std::string& name) { return change.set.contains(name); });
    std::erase_if(change.set, [&](const auto& entry) { return value_of(environment_, entry.first) == entry.second; });
    return change;
  }

  const Facts& facts_;
  const Environment& environment_;
  RuntimeView as_given_;
  std::vector<int> intended_;
  std::vector<int> chosen_;
};

}  // namespace

std::vector<EnvironmentChange> propose_environments(const Facts& facts) {
  if (!facts.request.expects_amd_gpu() || facts.gpus.empty()) return {{}};
  return Planner(facts).proposals();
}

Remedy first_remedy(const Facts& facts) {
  Remedy remedy{propose_environments(facts).front()};
  if (facts.request.override_ != OverrideMode::off) return remedy;
  Facts permitted = facts;
  permitted.request.override_ = OverrideMode::auto_;
  remedy.withheld = propose_environments(permitted).front();
  return remedy;
}

}  // namespace rocmcheck
