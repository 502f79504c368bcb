#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace rocmcheck {

// Calls work(0) to work(count - 1) on at most `most_threads` threads. An exception reaches the caller.
template <class Work>
void in_parallel(size_t count, size_t most_threads, Work work) {
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    for (size_t i = next++; i < count; i = next++) work(i);
  };
  std::vector<std::future<void>> threads;
  for (size_t i = 1; i < std::min(count, most_threads); ++i)
    threads.push_back(std::async(std::launch::async, take_turns));
  take_turns();
  for (auto& thread : threads) thread.get();
}

}  // namespace rocmcheck
