#include "probes/job.h"

#include <span>

#include "base/lists.h"
#include "base/paths.h"
#include "base/result.h"

namespace rocmcheck {
namespace {

constexpr size_t kMostTasks = 1 << 16;

int number_in(const Environment& environment, const std::string& name, int otherwise) {
  const auto given = value_of(environment, name);
  if (!given) return otherwise;
  const auto number = parse_number<int>(*given);
  if (!number || *number < 0) reject("{}={} is not a whole number", name, *given);
  return *number;
}

// "01-03,7"
Strings expand_numbers(std::string_view ranges) {
  Strings numbers;
  for (const auto& range : split(ranges, ',')) {
    const Strings ends = split(range, '-');
    const auto first = parse_number<uint32_t>(ends.front());
    const auto last = parse_number<uint32_t>(ends.back());
    if (!first || !last || *last < *first || ends.size() > 2) reject("\"{}\" is no range of hosts", range);
    if (numbers.size() + (*last - *first) >= kMostTasks) reject("it names more than {} hosts", kMostTasks);
    for (uint64_t number = *first; number <= *last; ++number) numbers.push_back(text("{:0{}}", number, ends[0].size()));
  }
  return numbers;
}

Strings each_followed_by(const Strings& starts, const Strings& ends) {
  constexpr size_t kLongestName = 255;
  if (starts.size() * ends.size() > kMostTasks) reject("it names more than {} hosts", kMostTasks);
  Strings names;
  for (const auto& start : starts) {
    for (const auto& end : ends) {
      if (start.size() + end.size() > kLongestName) reject("a name is longer than {} characters", kLongestName);
      names.push_back(start + end);
    }
  }
  return names;
}

// From "2(x3),1": three nodes of two tasks, and one of one.
int tasks_on_node(const std::string& counts, int node) {
  for (const auto& entry : split(counts, ',')) {
    const Strings numbers = tokens(entry, "(x)");
    if (numbers.empty()) break;
    node -= numbers.size() > 1 ? parse_number<uint16_t>(numbers[1]).value_or(1) : 1;
    if (node < 0) return parse_number<uint16_t>(numbers[0]).value_or(1);
  }
  return 1;
}

Job torchrun_job(const Environment& environment) {
  return {.launcher = JobLauncher::torchrun,
          .task = number_in(environment, "RANK", 0),
          .tasks = number_in(environment, "WORLD_SIZE", 1),
          .local_task = number_in(environment, "LOCAL_RANK", 0),
          .local_tasks = number_in(environment, "LOCAL_WORLD_SIZE", 1),
          .node = number_in(environment, "GROUP_RANK", 0)};
}

// A batch script has SLURM_NTASKS too, though it runs only once. These variables are a step's alone.
Job slurm_job(const Environment& environment) {
  const int node = number_in(environment, "SLURM_NODEID", 0);
  const std::string hosts = value_or_empty(environment, "SLURM_STEP_NODELIST");
  return {.launcher = JobLauncher::srun,
          .task = number_in(environment, "SLURM_PROCID", 0),
          .tasks = number_in(environment, "SLURM_STEP_NUM_TASKS", 1),
          .local_task = number_in(environment, "SLURM_LOCALID", 0),
          .local_tasks = tasks_on_node(value_or_empty(environment, "SLURM_STEP_TASKS_PER_NODE"), node),
          .node = node,
          .hosts = or_reject(parsing("SLURM_STEP_NODELIST", [&] { return expand_hosts(hosts); }))};
}

// The same in every task of a step, and below the ports that Linux hands out.
int port_of_step(const Environment& environment) {
  constexpr uint64_t kFirstPort = 20'000;
  constexpr uint64_t kPorts = 9'000;
  const auto id = [&](const char* name) {
    return parse_number<uint64_t>(value_or_empty(environment, name)).value_or(0);
  };
  return static_cast<int>(kFirstPort + (((101 * id("SLURM_JOB_ID")) + id("SLURM_STEP_ID")) % kPorts));
}

}  // namespace

Strings expand_hosts(std::string_view list) {
  Strings hosts;
  Strings names = {""};
  while (!list.empty()) {
    const size_t mark = std::min(list.find_first_of(",["), list.size());
    names = each_followed_by(names, {std::string(list.substr(0, mark))});
    list.remove_prefix(mark);
    if (list.starts_with('[')) {
      const size_t end = list.find(']');
      if (end == std::string_view::npos) reject("a [ is not closed");
      names = each_followed_by(names, expand_numbers(list.substr(1, end - 1)));
      list.remove_prefix(end + 1);
      if (!list.empty()) continue;
    }
    append(hosts, std::exchange(names, {""}));
    if (hosts.size() > kMostTasks) reject("it names more than {} hosts", kMostTasks);
    if (!list.empty()) list.remove_prefix(1);
  }
  return hosts;
}

bool is_launcher(const Strings& command_line) {
  // Python is the first word of torchrun's, and -m may be the second.
  const size_t telling = std::min<size_t>(command_line.size(), 3);
  return std::ranges::any_of(std::span(command_line).first(telling), [](const std::string& word) {
    return matches_any({"slurmstepd*", "torchrun", "torch.distributed.run"}, file_name(word));
  });
}

std::optional<Job> job_in(const Environment& environment) {
  // torchrun is itself often a task of srun.
  const bool is_torchruns = environment.contains("TORCHELASTIC_RUN_ID");
  Job job = is_torchruns ? torchrun_job(environment) : slurm_job(environment);
  if (job.tasks < 2) return std::nullopt;
  if (job.task >= job.tasks || std::cmp_greater(job.tasks, kMostTasks))
    reject("{} calls this task number {} of {}, which cannot be", name_of(job.launcher), job.task, job.tasks);
  return job;
}

Rendezvous rendezvous_of(const Job& job, const Environment& environment) {
  const auto value = [&](const char* name) { return value_or_empty(environment, name); };
  Rendezvous place{.address = value("MASTER_ADDR"),
                   .port = parse_number<uint16_t>(value("MASTER_PORT")).value_or(port_of_step(environment)),
                   .is_served_here = job.task == 0 && value("TORCHELASTIC_USE_AGENT_STORE") != "True",
                   .key = text("rocmcheck/{}", value("TORCHELASTIC_RESTART_COUNT"))};
  if (place.address.empty() && !job.hosts.empty()) {
    place.address = job.hosts.front();
    place.is_slurms_name = true;
  }
  return place;
}

}  // namespace rocmcheck
