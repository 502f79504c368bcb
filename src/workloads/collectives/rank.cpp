#include "workloads/collectives/rank.h"

#include "os/clock.h"
#include "workloads/executors/script.h"

namespace rocmcheck {
namespace {

uint64_t bytes_of(const CollectiveCase& one) { return static_cast<uint64_t>(one.count) * element_size(one.dtype); }

// The share of the buffer that crosses each link, as in rccl-tests.
double bus_factor(Collective operation, size_t ranks) {
  const double of_others = static_cast<double>(ranks - 1) / static_cast<double>(ranks);
  if (operation == Collective::broadcast) return 1;
  return operation == Collective::all_reduce ? 2 * of_others : of_others;
}

class Rank {
 public:
  Rank(Executor& executor, const RankPlan& plan)
      : script_{executor, "src/workloads/collectives/rank.py"}, plan_(plan) {}

  RankResult run(std::vector<CollectiveCase> cases) {
    const Stopwatch clock;
    try {
      result_.stopped_at = cases.front();
      // Each rank holds two buffers, and the full level keeps under half of what is free.
      if (const auto free = join()) std::erase_if(cases, [&](const auto& one) { return bytes_of(one) > *free / 8; });
      for (size_t turn = 0; turn < cases.size(); ++turn) {
        result_.stopped_at = cases[turn];
        const bool is_last = turn + 1 == cases.size() || cases[turn + 1].operation != cases[turn].operation;
        run_case(cases[turn], turn, is_last);
      }
      result_.stopped_at.reset();
    } catch (const ExecutorFailed& failed) {
      result_.mishap = failed.mishap;
    }
    result_.seconds = clock.elapsed().count();
    return result_;
  }

 private:
  template <class Answer = Json>
  Answer step(const std::string& function, const Json& keywords, const std::string& name, Seconds limit) {
    Answer answer = script_.call<Answer>(function, keywords, name, limit);
    ++result_.steps;
    return answer;
  }

  std::optional<uint64_t> join() {
    if (!step<bool>("start", {{"name", script_.executor.device().str()}}, "starting", plan_.start_limit))
      throw ExecutorFailed{{MishapKind::unavailable, "starting", "this PyTorch is built without RCCL"}};
    const Json keywords = {{"place", parse_json(plan_.place)},
                           {"key", plan_.key},
                           {"rank", plan_.rank},
                           {"size", plan_.ranks},
                           {"seconds", plan_.start_limit.count()}};
    return step<std::optional<uint64_t>>("join", keywords, "connecting the ranks", plan_.start_limit);
  }

  void run_case(const CollectiveCase& one, size_t turn, bool is_last) {
    const std::string& name = name_of(one.operation);
    step("fill", {{"operation", name}, {"dtype", name_of(one.dtype)}, {"count", one.count}, {"turn", turn}},
         "filling the buffers of " + name, plan_.step_limit);
    step("launch", {}, "launching " + name, plan_.step_limit);
    const auto wrong = step<uint64_t>("count_wrong", {}, "waiting for " + name, plan_.step_limit);

    if (result_.tallies.empty() || result_.tallies.back().operation != one.operation)
      result_.tallies.push_back({one.operation});
    CollectiveTally& tally = result_.tallies.back();
    ++tally.cases;
    tally.largest_bytes = std::max(tally.largest_bytes, bytes_of(one));
    if (wrong > 0 && !tally.first_wrong) {
      tally.first_wrong = one;
      tally.wrong_elements = wrong;
    }
    if (is_last && one.is_timed) {
      const auto seconds = step<double>("seconds_for_one", {}, "timing " + name, plan_.step_limit);
      tally.bus_bytes_per_second =
          static_cast<double>(bytes_of(one)) / seconds * bus_factor(one.operation, plan_.ranks);
    }
    tally.is_finished = is_last;
  }

  Script script_;
  const RankPlan& plan_;
  RankResult result_;
};

}  // namespace

std::vector<CollectiveCase> collective_cases(const std::vector<Collective>& operations, bool is_full, size_t ranks) {
  constexpr int64_t kSmall = (1 << 14) + 1;
  constexpr int64_t kLargest = 1 << 26;  // 256 MiB of float32.
  // With more, bfloat16 has no exact sum of values that differ.
  constexpr size_t kMostRanksForHalves = 128;
  if (!is_full) return {{Collective::all_reduce, DType::float32, kSmall}};

  std::vector<CollectiveCase> cases;
  for (const Collective operation : operations) {
    const bool adds = operation == Collective::all_reduce || operation == Collective::reduce_scatter;
    for (int64_t count = 1; count <= kLargest; count *= 4) {
      // Lengths that 128 does not divide were once corrupted (rccl#1556).
      const int64_t odd = (count / 2) + 3;
      cases.push_back({operation, DType::float32, odd, true});
      if (adds && ranks <= kMostRanksForHalves) {
        for (const DType dtype : {DType::float16, DType::bfloat16}) cases.push_back({operation, dtype, odd, true});
      }
      cases.push_back({operation, DType::float32, count, true});
    }
  }
  return cases;
}

RankResult run_rank(Executor& executor, const RankPlan& plan, const std::vector<CollectiveCase>& cases) {
  return Rank(executor, plan).run(cases);
}

}  // namespace rocmcheck
