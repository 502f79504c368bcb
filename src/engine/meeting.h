#pragma once

#include <future>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "probes/job.h"
#include "workloads/executors/executor.h"

namespace rocmcheck {

// The tasks of a job, on their launcher's rendezvous. This one gives signs of life from the start, so the others wait
// however long its own tests take.
class Meeting {
 public:
  // `patience` is for a task that gives none.
  Meeting(const Job& job, const Command& python, Seconds patience);
  Meeting(const Meeting&) = delete;
  Meeting& operator=(const Meeting&) = delete;
  ~Meeting();

  // What all tasks say that are still there, this one among them, in their order. Nothing after a mishap.
  Strings exchange(const std::string& said);
  // For the ranks to meet there too, as JSON.
  std::string place() const;

  const std::vector<int>& absent() const { return absent_; }
  const std::optional<Mishap>& mishap() const { return mishap_; }

 private:
  void arrive(int task);

  Rendezvous rendezvous_;
  Seconds patience_;
  Executor executor_;
  std::vector<int> present_;
  std::vector<int> absent_;
  std::optional<Mishap> mishap_;
  int exchanges_ = 0;
  std::future<void> arrival_;
};

}  // namespace rocmcheck
