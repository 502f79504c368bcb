#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "model/request.h"
#include "workloads/models/models.h"
#include "workloads/operators/expectation.h"
#include "workloads/operators/sweep.h"

namespace rocmcheck {

template <class T>
using Promised = std::shared_future<T>;

// The CPU's half of every comparison. It is worked out once, in a child and a thread of its own, and shared by all
// devices and all trials. Each function orders its work if nobody has yet, and returns at once.
class Reference {
 public:
  Reference(Command command, const Request& request, const Datasets& datasets);
  Reference(const Reference&) = delete;
  Reference& operator=(const Reference&) = delete;
  ~Reference();

  const Request& request() const { return request_; }
  ModelSettings settings() const { return {request_.seed, request_.epochs, datasets_}; }

  // Each orders all that the test of it will need.
  void prepare_sweep(const std::string& group);
  void prepare_model(const Model& model);

  Promised<Expectation> expectation(const SweepCase& sweep_case);
  // Once that many devices have said so, its expectation is freed. A later run has it worked out again.
  void done_with(const SweepCase& sweep_case, size_t devices);
  Promised<ModelRun> run(const Model& model);
  Promised<std::vector<Expectation>> trace(const Model& model);
  // 0 if it cannot be measured.
  Promised<double> gflops();

 private:
  template <class T, class Work>
  Promised<T> order(std::map<std::string, Promised<T>>& ordered, const std::string& key, Work work);
  void serve();

  Request request_;
  const Datasets* datasets_;
  Executor cpu_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> queue_;
  bool closing_ = false;
  std::map<std::string, Promised<Expectation>> expectations_;
  std::map<std::string, size_t> uses_;
  std::map<std::string, Promised<ModelRun>> runs_;
  std::map<std::string, Promised<std::vector<Expectation>>> traces_;
  std::map<std::string, Promised<double>> speeds_;
  std::thread worker_;
};

}  // namespace rocmcheck
