#include "engine/meeting.h"

#include <numeric>

#include "os/process.h"
#include "workloads/executors/script.h"

namespace rocmcheck {
namespace {

constexpr const char* kMeetingScript = "src/workloads/collectives/meeting.py";

}  // namespace

Meeting::Meeting(const Job& job, const Command& python, Seconds patience)
    : rendezvous_(rendezvous_of(job, current_environment())),
      patience_(patience),
      executor_(python, {}, patience),
      present_(static_cast<size_t>(job.tasks)) {
  std::iota(present_.begin(), present_.end(), 0);
  arrival_ = std::async(std::launch::async, [this, task = job.task] { arrive(task); });
}

void Meeting::arrive(int task) {
  const Json keywords = {
      {"place", encode(rendezvous_)}, {"task", task}, {"tasks", present_.size()}, {"seconds", patience_.count()}};
  const std::string step = text("reaching the rendezvous at port {}", rendezvous_.port);
  try {
    rendezvous_.address = Script{executor_, kMeetingScript}.call<std::string>("arrive", keywords, step, patience_);
  } catch (const ExecutorFailed& failed) {
    mishap_ = failed.mishap;
  }
}

Meeting::~Meeting() {
  constexpr Seconds kLongestFarewell(5);
  arrival_.wait();
  if (mishap_ || exchanges_ == 0) return;
  const std::string keywords = text(R"({{"tasks": {}, "serves": {}, "patience": {}}})", present_.size(),
                                    rendezvous_.is_served_here, kLongestFarewell.count());
  try {
    executor_.invoke(kMeetingScript, "leave", keywords, "leaving", 2 * kLongestFarewell);
  } catch (const ExecutorFailed& failed) {
    mishap_ = failed.mishap;
  }
}

Strings Meeting::exchange(const std::string& said) {
  // A task that lives has limits of its own on all that it does.
  constexpr Seconds kLongestWait(24 * 3600);
  arrival_.wait();
  if (mishap_) return {};
  const Json keywords = {
      {"topic", std::to_string(exchanges_++)}, {"said", said}, {"tasks", present_}, {"patience", patience_.count()}};
  Strings heard;
  try {
    auto answers = Script{executor_, kMeetingScript}.call<std::vector<std::optional<std::string>>>(
        "exchange", keywords, "waiting for the other tasks", kLongestWait);
    answers.resize(present_.size());
    for (size_t i = 0; i < answers.size(); ++i) {
      if (const auto& answer = answers[i]) {
        heard.push_back(*answer);
      } else {
        absent_.push_back(present_[i]);
      }
    }
    std::erase_if(present_, [&](int task) { return contains(absent_, task); });
  } catch (const ExecutorFailed& failed) {
    mishap_ = failed.mishap;
  }
  return heard;
}

std::string Meeting::place() const { return dump_json(encode(rendezvous_)); }

}  // namespace rocmcheck
