#include "report/comparison.h"

#include <algorithm>

#include "base/lists.h"

namespace rocmcheck {
namespace {

using Peers = std::vector<const Profile*>;

// Causes before their effects.
int rank_of(const Difference& difference) {
  return difference.key.starts_with("Check ") ? 2 : static_cast<int>(difference.key == "Verdict");
}

std::vector<Difference> differences(const Environment& from, const Environment& to) {
  Environment both = from;
  both.insert(to.begin(), to.end());
  std::vector<Difference> found;
  for (const auto& [key, value] : both) {
    if (value_of(from, key) != value_of(to, key)) found.push_back({key, value_of(from, key), value_of(to, key)});
  }
  std::ranges::stable_sort(found, {}, rank_of);
  return found;
}

// Of two reports, the second is held against the first; of more, each against their median.
void add_outliers(const Peers& peers, bool is_pair, std::vector<SpeedOutlier>& outliers) {
  // Short runs on one machine vary by less than the first, and warm, equal GPUs by less than the second.
  constexpr double kNotableRatio = 1.5;
  constexpr double kNotableSteadyRatio = 1 / 0.85;
  std::map<std::string, std::vector<double>> timings;
  for (const Profile* profile : peers) {
    for (const auto& [work, timing] : profile->timings) timings[work].push_back(timing.seconds);
  }
  for (auto& [work, all] : timings) {
    if (!is_pair) std::ranges::sort(all);
  }
  for (const Profile* profile : peers) {
    for (const auto& [work, timing] : profile->timings) {
      const std::vector<double>& all = timings.at(work);
      const double usual = all[(all.size() - 1) / 2];
      if (std::max(timing.seconds / usual, usual / timing.seconds) >
          (timing.is_steady ? kNotableSteadyRatio : kNotableRatio))
        outliers.push_back({profile->name, work, timing.seconds, usual, timing.gpu});
    }
  }
}

// A machine is held against all with its GPUs, since what else sets it apart may be why it is slow.
std::vector<SpeedOutlier> speed_outliers(const std::vector<Profile>& profiles) {
  const bool is_pair = profiles.size() == 2;
  std::map<std::string, Peers> by_hardware;
  for (const Profile& profile : profiles) by_hardware[is_pair ? "" : profile.traits.at("GPUs")].push_back(&profile);
  std::vector<SpeedOutlier> outliers;
  for (const auto& [gpus, peers] : by_hardware) add_outliers(peers, is_pair, outliers);
  return outliers;
}

Status verdict_on(const FleetComparison& comparison) {
  const Status worst = std::ranges::max(comparison.groups, {}, &MachineGroup::verdict).verdict;
  if (worst >= Status::error || !comparison.unreadable.empty()) return Status::fail;
  if (comparison.groups.size() > 1 || !comparison.speed.empty()) return Status::warn;
  return worst;
}

}  // namespace

FleetComparison compare_profiles(const std::vector<Profile>& profiles, std::vector<UnreadableFile> unreadable) {
  std::map<Environment, size_t> positions;
  std::vector<Peers> groups;
  for (const Profile& profile : profiles) {
    const size_t position = positions.try_emplace(profile.traits, groups.size()).first->second;
    groups.resize(std::max(groups.size(), position + 1));
    groups[position].push_back(&profile);
  }
  std::ranges::stable_sort(groups, std::greater(), [](const Peers& group) { return group.size(); });

  FleetComparison comparison{.speed = speed_outliers(profiles), .unreadable = std::move(unreadable)};
  for (const Peers& group : groups) {
    const Profile& first = *group.front();
    comparison.groups.push_back({mapped(group, &Profile::name),
                                 differences(groups.front().front()->traits, first.traits), first.verdict,
                                 first.problems});
  }
  comparison.verdict = verdict_on(comparison);
  return comparison;
}

}  // namespace rocmcheck
