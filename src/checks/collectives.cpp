// collective.*

#include <numeric>

#include "catalog/workarounds.h"
#include "checks/advice.h"
#include "checks/areas.h"
#include "checks/cards.h"
#include "checks/faults.h"
#include "checks/group_review.h"
#include "model/software.h"

namespace rocmcheck {
namespace {

std::string node_name(int node, const std::string& host) {
  return host.empty() ? text("node {}", node) : text("node {} ({})", node, host);
}

// Words one collective that failed.
class GroupFault {
 public:
  GroupFault(const Context& context, const Collectives& collectives, Collective operation)
      : context_(context),
        collectives_(collectives),
        whole_(collectives.trials.front()),
        seats_(collectives.seats()),
        operation_(operation),
        spans_nodes_(seats_.front().node != seats_.back().node),
        suspects_(suspects_in(collectives, whole_.seats, operation)) {}

  Outcome describe() const {
    Outcome found = fail("{} {}{}", name_of(operation_), verb(), where()).evidence_lines(symptoms());
    found.evidence_lines(search_evidence());
    if (const GroupTrial* cure = curing_trial(collectives_)) {
      found.fix(change_variables(context_, context_.change.then(cure->change).effective_in(context_.environment),
                                 text("Run with {}{}: under it, the same collectives passed. {}", cure->change,
                                      spans_nodes_ ? " on every node" : "", side_effects_of(cure->change))));
      if (suspects_.units.empty() && suspects_.links.empty()) return found;
      found.fix(Advice{Alternative{"That only avoids the fault."}});
    }
    return found.fix(advice());
  }

 private:
  const RankResult* first_wrong() const {
    return first_where(whole_.ranks, [&](const RankResult& rank) { return wrong_tally(rank) != nullptr; });
  }

  const CollectiveTally* wrong_tally(const RankResult& rank) const {
    return first_where(rank.tallies,
                       [&](const CollectiveTally& one) { return one.operation == operation_ && one.first_wrong; });
  }

  std::string verb() const {
    return first_wrong() != nullptr ? "gives wrong results" : verb_for(first_to_stop(whole_)->mishap.value());
  }

  // A GPU, or a whole node.
  std::string name(const Seats& unit) const {
    const Seat& seat = seats_[unit.front()];
    std::string node = node_name(seat.node, first_with(collectives_.attendees, &Attendee::task, seat.task)->host);
    if (spans_nodes_ && std::ranges::count(seats_, seat.node, &Seat::node) == std::ssize(unit)) return node;
    std::string gpu = seat.gpu ? text("GPU {}", *seat.gpu) : seat.device.str();
    if (seat.pci) gpu += text(" at {}", *seat.pci);
    return spans_nodes_ ? text("{} of {}", gpu, node) : gpu;
  }

  std::string names(const std::vector<Seats>& units) const {
    return join_first(mapped(units, [&](const Seats& unit) { return name(unit); }), 3);
  }

  std::string names(const Seats& seats) const {
    return names(mapped(seats, [](size_t seat) { return Seats{seat}; }));
  }

  std::string link_names() const {
    return join_first(
        mapped(suspects_.links, [&](const auto& link) { return name(link.first) + " and " + name(link.second); }), 3);
  }

  // Each node passed by itself.
  bool lies_between_nodes() const { return spans_nodes_ && suspects_.pairs_failed > 0 && suspects_.pairs_passed == 0; }

  bool was_left_alone() const {
    return !context_.request.retry_hangs && std::ranges::any_of(collectives_.trials, has_hung);
  }

  std::string where() const {
    if (!suspects_.units.empty()) return " because of " + names(suspects_.units);
    if (!suspects_.links.empty()) return " between " + link_names();
    const Seats laggards = laggards_of(whole_);
    if (first_wrong() == nullptr && !laggards.empty()) return ", waiting for " + names(laggards);
    if (lies_between_nodes() && collectives_.trials.size() > 2)
      return " between " + names(units_of(whole_.seats, seats_));
    return text(" across {}", count_of(seats_.size(), "GPU"));
  }

  static std::string describe_case(const CollectiveCase& one) { return text("{} {}", one.count, name_of(one.dtype)); }

  Strings symptoms() const {
    if (const RankResult* rank = first_wrong()) {
      const CollectiveTally& tally = *wrong_tally(*rank);
      const size_t hit =
          filtered(whole_.ranks, [&](const RankResult& one) { return wrong_tally(one) != nullptr; }).size();
      return {text("{} of {} ranks got wrong values. With {} elements, {} got {} wrong", hit, whole_.seats.size(),
                   describe_case(tally.first_wrong.value()), name({rank->seat}), tally.wrong_elements)};
    }
    const Seats laggards = laggards_of(whole_);
    const RankResult* rank = first_to_stop(whole_);
    const RankResult* behind =
        laggards.empty() ? nullptr : first_with(whole_.ranks, &RankResult::seat, laggards.front());
    if (behind != nullptr && behind->mishap && behind->mishap->kind == MishapKind::hang) rank = behind;
    Strings lines = mishap_evidence(rank->mishap.value());
    lines.front() = text("{}, with {} elements. {}", name({rank->seat}),
                         describe_case(rank->stopped_at.value_or(CollectiveCase{})), lines.front());
    return lines;
  }

  Strings search_evidence() const {
    Strings lines;
    const GroupTrial* control = first_with(collectives_.trials, &GroupTrial::purpose, GroupPurpose::control);
    if (control != nullptr && prove_collective(*control, operation_) == Proof::passed)
      lines.emplace_back("It did not return when it ran again, so it comes and goes");
    if (suspects_.pairs_passed + suspects_.pairs_failed > 1)
      lines.push_back(text("In pairs, {} failed and {} passed", suspects_.pairs_failed, suspects_.pairs_passed));
    const auto tried =
        filtered(collectives_.trials, [](const GroupTrial& one) { return one.purpose == GroupPurpose::cure; });
    if (!tried.empty() && curing_trial(collectives_) == nullptr)
      lines.push_back("No cure: " + join(mapped(tried, &GroupTrial::change), "; "));
    return lines;
  }

  Advice advice_on_units() const {
    const Seats all = std::accumulate(suspects_.units.begin(), suspects_.units.end(), Seats{}, united);
    std::vector<GpuIndex> own;
    for (const size_t seat : all) {
      const auto& gpu = seats_[seat].gpu;
      if (!context_.request.job && gpu && contains(context_.all_gpus(), *gpu)) own.push_back(*gpu);
    }
    if (!own.empty()) return set_cards_aside(context_, own);
    return {Manual{text("Take {} out of service, and examine it by itself, with its network adapters and cables:",
                        names(suspects_.units)),
                   {"rocmcheck --level full"}}};
  }

  Advice advice() const {
    if (!suspects_.units.empty()) return advice_on_units();
    if (!suspects_.links.empty())
      return {
          Manual{text("Each works with other partners, so suspect what joins {}: the XGMI bridge, PCIe switch or "
                      "network cable. Until it is mended, keep them out of one job.",
                      link_names())}};
    if (was_left_alone())
      return {
          Manual{"The GPUs were left alone after the hang. Save your work, and then let rocmcheck look for the GPU or "
                 "link by pairs, and try the known workarounds.",
                 {rerun(context_, {"--only", "collective.*", "--retry-hangs"})}}};
    if (lies_between_nodes())
      return {
          Manual{"Each node works by itself, so suspect the network. Set NCCL_SOCKET_IFNAME to an interface that all "
                 "nodes share, and see to the firewall and the cables. NCCL_DEBUG=INFO shows what RCCL chooses."}};
    return {
        Manual{"No one GPU or link stands out. See to pcie.iommu and pcie.bar, turn PCIe ACS off in the firmware "
               "settings, and try another build of PyTorch. NCCL_DEBUG=INFO shows what RCCL does."}};
  }

  const Context& context_;
  const Collectives& collectives_;
  const GroupTrial& whole_;
  std::vector<Seat> seats_;
  Collective operation_;
  bool spans_nodes_;
  Suspects suspects_;
};

Outcome passed_collective(const Collectives& collectives, Collective operation) {
  const GroupTrial& whole = collectives.trials.front();
  const CollectiveTally slowest = slowest_tally(whole, operation);
  Outcome found = pass("{} is exact across {}", name_of(operation), count_of(whole.seats.size(), "GPU"))
                      .evidence("{}, up to {}", count_of(slowest.cases, "case"), byte_size(slowest.largest_bytes));
  if (slowest.bus_bytes_per_second)
    found.evidence("Bus bandwidth at that size: {:.3g} GB/s", *slowest.bus_bytes_per_second / 1e9);
  return found;
}

// Slurm names its nodes. torchrun only numbers them, and gives each as many tasks.
Strings absent_nodes(const Job& job, const Collectives& collectives) {
  Strings names;
  for (const int task : collectives.absent) {
    if (const Attendee* came = first_with(collectives.attendees, &Attendee::task, task)) {
      add_once(names, node_name(came->node, came->host));
    } else if (job.hosts.empty()) {
      add_once(names, node_name(task / std::max(job.local_tasks, 1), ""));
    }
  }
  for (int node = 0; node < std::ssize(job.hosts); ++node) {
    if (first_with(collectives.attendees, &Attendee::node, node) == nullptr)
      names.push_back(node_name(node, job.hosts[static_cast<size_t>(node)]));
  }
  return names;
}

Outcome absent_tasks(const Job& job, const Collectives& collectives) {
  const Strings nodes = absent_nodes(job, collectives);
  const std::string tasks = join_first(mapped(collectives.absent, [](int task) { return std::to_string(task); }), 8);
  return fail("No answer came from {}", nodes.empty() ? "task " + tasks : join_first(nodes, 4))
      .evidence("Of {} tasks, these gave no sign of life: {}", job.tasks, tasks)
      .fix(
          {"Read that task's own output: its PyTorch may not load, or it may not reach the first node. Every task must "
           "run rocmcheck; to test the nodes apart, pass --skip 'collective.nodes'."});
}

}  // namespace

Outcome check_nodes(const Context& context) {
  const auto& job = context.request.job;
  if (!job) return not_applicable();
  if (!context.software.has_python_torch()) return skip("Collectives need a Python with PyTorch");
  const Collectives* collectives = context.review->collectives;
  if (collectives == nullptr || !context.is_complete) return not_run(context);

  if (const auto& mishap = collectives->no_meeting) {
    if (!mishap->is_fault()) return inconclusive(context, *mishap);
    return fail("The job's rendezvous on {} does not answer",
                node_name(0, job->hosts.empty() ? "" : job->hosts.front()))
        .evidence_lines(mishap_evidence(*mishap))
        .fix({"See whether that node's task runs, and whether a firewall closes the port. MASTER_ADDR and MASTER_PORT "
              "choose another address and port."});
  }
  if (!collectives->absent.empty()) return absent_tasks(*job, *collectives);

  Strings idle;
  for (const Attendee& attendee : collectives->attendees) {
    if (attendee.seats.empty()) add_once(idle, node_name(attendee.node, attendee.host));
  }
  if (idle.empty())
    return pass("All {} tasks of the job have met, with {}", job->tasks, count_of(collectives->seats().size(), "GPU"));
  return fail("No GPU is ready for collectives on {}", join_first(idle, 4))
      .evidence("A task there has no GPU that is free, that passed torch.device and that RCCL has code for")
      .fix({"That task's own report gives the cause."});
}

Outcome check_collective(const Context& context, Collective operation) {
  if (!context.request.job && context.chosen.size() < 2) return not_applicable();
  if (!context.software.has_python_torch()) return skip("Collectives need a Python with PyTorch");
  const Collectives* collectives = context.review->collectives;
  if (collectives == nullptr || collectives->trials.empty()) {
    if (!context.is_complete) return not_run(context);
    if (endangered_gpu(context.run)) return skip("The GPUs were left alone after a hang");
    return skip("Fewer than two GPUs of one target are ready for collectives");
  }

  const GroupTrial& whole = collectives->trials.front();
  const Proof proof = prove_collective(whole, operation);
  if (proof == Proof::passed) return passed_collective(*collectives, operation);
  if (proof == Proof::failed) return GroupFault(context, *collectives, operation).describe();
  const RankResult* stopped = first_to_stop(whole);
  if (stopped == nullptr) return not_run(context);
  const Mishap& mishap = stopped->mishap.value();
  if (mishap.kind == MishapKind::unavailable) return skip("This PyTorch is built without RCCL");
  if (!mishap.is_fault()) return inconclusive(context, mishap).blocks(true);
  return left_to(check_of(stopped->stopped_at.value_or(CollectiveCase{}).operation));
}

}  // namespace rocmcheck
