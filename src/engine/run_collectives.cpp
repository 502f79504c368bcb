#include "engine/run_collectives.h"

#include <thread>

#include "base/json_codec.h"
#include "base/parallel.h"
#include "catalog/workarounds.h"
#include "checks/group_review.h"
#include "engine/group_search.h"
#include "model/gpu.h"
#include "model/system.h"
#include "os/files.h"
#include "os/interrupts.h"
#include "os/process.h"
#include "predict/coverage.h"
#include "predict/plan.h"
#include "workloads/collectives/rank.h"

namespace rocmcheck {
namespace {

// RCCL joins GPUs of one target, for which it needs code. Of several kinds, the most numerous is taken.
std::vector<Device> devices_for_rccl(const Setup& setup, const WorkingDevices& working) {
  const RuntimeView view = view_under(setup, working.change);
  const Component* rccl = first_with(setup.components, &Component::name, "rccl");
  std::map<std::string, std::vector<Device>> by_target;
  for (const Device& device : working.devices) {
    const auto target = device.gpu ? view.target_of(*device.gpu) : std::nullopt;
    if (target && rccl != nullptr) {
      const auto loader = loader_device(setup, setup.gpu(*device.gpu), *target, working.launch.environment);
      if (coverage_of(*rccl, loader).state == CoverageState::missing) continue;
    }
    by_target[target ? target->str() : ""].push_back(device);
  }
  if (by_target.empty()) return {};
  return std::ranges::max_element(by_target, {}, [](const auto& kind) { return kind.second.size(); })->second;
}

Attendee own_attendance(const Setup& setup, const WorkingDevices& working, const std::vector<Collective>& operations) {
  const Job job = setup.request.job.value_or(Job{});
  Attendee own{.task = job.task,
               .node = job.node,
               .operations = operations,
               .is_full = setup.request.level == Level::full,
               .retries_hangs = setup.request.retry_hangs};
  if (setup.request.job)
    own.host = job.node < std::ssize(job.hosts) ? job.hosts[static_cast<size_t>(job.node)] : setup.system->host_name;
  for (const Device& device : devices_for_rccl(setup, working)) {
    Seat seat{job.task, job.node, device.gpu, std::nullopt, device.name};
    if (device.gpu) seat.pci = setup.gpu(*device.gpu).pci;
    own.seats.push_back(seat);
  }
  return own;
}

// Runs this task's ranks of each round, and learns those of the others at the meeting.
class Rounds {
 public:
  Rounds(const Setup& setup, const WorkingDevices& working, std::vector<Seat> seats, Meeting* meeting)
      : setup_(setup), working_(working), seats_(std::move(seats)), meeting_(meeting) {
    place_ = meeting != nullptr ? meeting->place() : dump_json({{"folder", folder_.path()}});
    if (working.launch.user && !folder_.give_to(*working.launch.user)) place_.clear();
    if (meeting == nullptr && folder_.path().empty()) place_.clear();
  }

  std::vector<GroupTrial> run(std::vector<GroupTrial> groups, const std::vector<CollectiveCase>& cases) {
    const bool is_anyone_gone = meeting_ != nullptr && (meeting_->mishap() || !meeting_->absent().empty());
    if (is_anyone_gone || was_interrupted() || place_.empty()) return {};
    std::vector<RankResult> results = run_own_ranks(groups, cases);
    if (meeting_ != nullptr) results = results_of_all(results);
    for (GroupTrial& group : groups)
      group.ranks = filtered(results, [&](const RankResult& rank) { return contains(group.seats, rank.seat); });
    // After a mishap, no process of that group is fit for another.
    if (std::ranges::any_of(groups, first_to_stop)) executors_.clear();
    ++round_;
    return groups;
  }

 private:
  Executor& executor_of(size_t seat, const EnvironmentChange& change) {
    if (std::exchange(change_, change) != change) executors_.clear();
    auto& executor = executors_[seat];
    if (!executor)
      executor = std::make_unique<Executor>(working_.python_under(change), seats_[seat].device, start_limit());
    return *executor;
  }

  Seconds start_limit() const { return Seconds(2 * setup_.request.timeout); }

  std::vector<RankResult> run_own_ranks(const std::vector<GroupTrial>& groups,
                                        const std::vector<CollectiveCase>& cases) {
    struct OwnRank {
      size_t seat;
      Executor* executor;
      RankPlan plan;
    };
    std::vector<OwnRank> own;
    for (const GroupTrial& group : groups) {
      for (size_t rank = 0; rank < group.seats.size(); ++rank) {
        const size_t seat = group.seats[rank];
        if (seats_[seat].task != setup_.request.job.value_or(Job{}).task) continue;
        own.push_back({seat,
                       &executor_of(seat, group.change),
                       {place_, text("group-{}-{}", round_, group.seats.front()), rank, group.seats.size(),
                        start_limit(), Seconds(setup_.request.timeout / 2)}});
      }
    }
    std::vector<RankResult> results(own.size());
    in_parallel(own.size(), own.size(), [&](size_t i) {
      results[i] = run_rank(*own[i].executor, own[i].plan, cases);
      results[i].seat = own[i].seat;
      // Its connections close with it, so the others need not wait out their limits.
      if (results[i].mishap) own[i].executor->drop_child();
    });
    return results;
  }

  std::vector<RankResult> results_of_all(const std::vector<RankResult>& own) {
    std::vector<RankResult> all;
    for (const auto& said : meeting_->exchange(dump_json(encode(own))))
      append(all, decode<std::vector<RankResult>>(parse_json(said)));
    // A task that is gone takes its ranks with it, which says nothing about the GPUs of the others.
    if (!meeting_->absent().empty()) return {};
    return all;
  }

  const Setup& setup_;
  const WorkingDevices& working_;
  std::vector<Seat> seats_;
  Meeting* meeting_;
  TemporaryFolder folder_;
  std::string place_;
  EnvironmentChange change_;
  std::map<size_t, std::unique_ptr<Executor>> executors_;
  int round_ = 0;
};

// The tasks must take the same steps, so the first one's options hold. A hang is retried only if all allow it.
GroupSearch search_for(const Collectives& collectives, const Environment& environment) {
  const Attendee& first = collectives.attendees.front();
  GroupSearch search{.seats = collectives.seats()};
  search.cases = collective_cases(first.operations, first.is_full, search.seats.size());
  search.retries_hangs = std::ranges::all_of(collectives.attendees, &Attendee::retries_hangs);
  const bool spans_nodes = first.node != collectives.attendees.back().node;
  for (const Workaround& workaround : workarounds()) {
    const bool fits =
        contains(workaround.operators, "collective") || (spans_nodes && contains(workaround.operators, "network"));
    const bool is_in_force = collectives.attendees.size() == 1 && workaround.change().effective_in(environment).empty();
    if (fits && !is_in_force) search.workarounds.push_back(workaround.change());
  }
  return search;
}

std::string describe_round(const std::vector<GroupTrial>& groups) {
  const GroupTrial& first = groups.front();
  if (first.purpose == GroupPurpose::cure) return "Trying the collectives with " + first.change.str();
  if (first.purpose == GroupPurpose::whole)
    return text("Running collectives across {}", count_of(first.seats.size(), "GPU"));
  return "Looking for the GPU or link at fault";
}

}  // namespace

std::optional<Collectives> run_collectives(const Setup& setup, const WorkingDevices& working,
                                           const std::vector<Collective>& operations, Meeting* meeting,
                                           const Progress& progress) {
  const Attendee own = own_attendance(setup, working, operations);
  if (meeting == nullptr && own.seats.size() < 2) return std::nullopt;
  Collectives collectives{.attendees = {own}};
  if (meeting != nullptr) {
    progress.on_stage("Waiting for the other tasks of the job");
    collectives.attendees = mapped(meeting->exchange(dump_json(encode(own))),
                                   [](const std::string& said) { return decode<Attendee>(parse_json(said)); });
  }

  const auto has_seat = [](const Attendee& attendee) { return !attendee.seats.empty(); };
  if (!collectives.attendees.empty() && std::ranges::all_of(collectives.attendees, has_seat)) {
    const GroupSearch search = search_for(collectives, working.launch.environment);
    Rounds rounds(setup, working, search.seats, meeting);
    const auto run_round = [&](std::vector<GroupTrial> groups, const std::vector<CollectiveCase>& cases) {
      progress.on_stage(describe_round(groups));
      return rounds.run(std::move(groups), cases);
    };
    if (!search.cases.empty()) collectives.trials = try_groups(search, run_round);
  }
  if (meeting != nullptr) {
    collectives.absent = meeting->absent();
    collectives.no_meeting = meeting->mishap();
  }
  return collectives;
}

}  // namespace rocmcheck
