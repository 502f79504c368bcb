// STANDIN_FAULTS is a list, joined by spaces, of KIND:WORK[:CONDITION...].
//
// Kinds       unwritten (zeros), stale (what the memory held), nan, scale (0.1 % off), element (one is wrong),
//             tail (the last rows stay zero), same (every call gives the first result), error, deferred (an error
//             that shows at the next download, and stays), atomics, crash, hang, slow, exhausted (out of memory),
//             starved (the same, in MIOpen's words), killed (by SIGKILL, as when the host runs out of memory)
//             first_mask (fused attention takes the first batch entry's mask for all), idle (a graph's replay),
//             noted (nothing goes wrong, but the rest of its spelling is added to the file STANDIN_NOTES)
// Conditions  dtype=Half, strided, every=N (calls), above=N (elements), device=N, target=gfx1102, backend=flash,
//             unless=NAME=value, while=NAME=value, with=N (that device is in the process group; see torch_init.py)
// The collectives are the works allreduce, allgather, reduce, broadcast and alltoall.
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <utility>

#include "standin.h"

namespace standin {
namespace {

struct Fault {
  std::string kind;
  std::string work;
  std::vector<std::string> conditions;
  int calls = 0;
  bool was_noted = false;
};

std::vector<Fault>& faults() {
  static auto all = [] {
    std::vector<Fault> parsed;
    for (const auto& spelling : split(setting("STANDIN_FAULTS"), ' ')) {
      const auto parts = split(spelling, ':');
      parsed.push_back({parts.at(0), parts.at(1), {parts.begin() + 2, parts.end()}});
    }
    return parsed;
  }();
  return all;
}

bool has_deferred_error = false;

bool is_set(const std::string& assignment) {
  const size_t sign = assignment.find('=');
  return setting(assignment.substr(0, sign).c_str()).starts_with(assignment.substr(sign + 1));
}

bool holds(const std::string& condition, Fault& fault, const Work& work) {
  const std::string name = condition.substr(0, condition.find('='));
  const std::string value = condition.substr(std::min(name.size() + 1, condition.size()));
  const auto any_input = [&](auto test) { return std::ranges::any_of(work.inputs, test); };
  if (name == "dtype")
    return any_input([&](const at::Tensor& input) { return c10::toString(input.scalar_type()) == value; });
  if (name == "strided") return any_input([](const at::Tensor& input) { return !input.is_contiguous(); });
  if (name == "above") return any_input([&](const at::Tensor& input) { return input.numel() > std::stol(value); });
  if (name == "every") return ++fault.calls % std::stoi(value) == 0;
  if (name == "device") return work.device == std::stoi(value);
  if (name == "target") return target_of(work.device) == value;
  if (name == "with") return std::ranges::count(split(setting("STANDIN_GROUP"), ' '), value) > 0;
  if (name == "backend") return work.backend == value;
  TORCH_CHECK(name == "unless" || name == "while", "unknown condition ", name);
  return is_set(value) == (name == "while");
}

void note_once(Fault& fault) {
  if (std::exchange(fault.was_noted, true)) return;
  std::string spelling = fault.work;
  for (const auto& condition : fault.conditions) spelling += ":" + condition;
  std::ofstream(setting("STANDIN_NOTES"), std::ios::app) << spelling + "\n";
}

void misbehave(const std::string& kind) {
  TORCH_CHECK(kind != "error", "HIP error: invalid device function");
  TORCH_CHECK(kind != "atomics", "HIP error: the operation cannot be performed in the present state");
  TORCH_CHECK(kind != "exhausted", "HIP out of memory");
  TORCH_CHECK(kind != "starved", "miopenStatusAllocFailed");
  if (kind == "deferred") has_deferred_error = true;
  if (kind == "slow") sleep(3);
  if (kind == "killed") std::raise(SIGKILL);
  if (kind == "crash") {
    std::fputs("Memory access fault by GPU node-1 on address 0xdead000. Reason: Page not present.\n", stderr);
    std::abort();
  }
  while (kind == "hang") pause();
}

void spoil(const std::string& kind, const at::Tensor& result) {
  const at::Tensor flat = result.flatten().clone();
  const int64_t count = flat.numel();
  if (kind == "unwritten") flat.zero_();
  if (kind == "stale") std::memcpy(flat.data_ptr(), inherited_contents(result).data(), flat.nbytes());
  if (kind == "tail") flat.slice(0, count - 1 - (count / 16)).zero_();
  if (kind == "nan" && flat.is_floating_point()) flat.fill_(NAN);
  if (kind == "scale" && flat.is_floating_point()) flat.mul_(1.001);
  if (kind == "element") {
    const at::Tensor victim = flat.select(0, count / 2);
    victim.copy_(flat.scalar_type() == at::kBool ? victim.logical_not()
                                                 : victim.to(at::kDouble).add(1).add(victim.to(at::kDouble).abs()));
  }
  if (kind == "same") {
    static auto* const first = new std::map<std::pair<int64_t, at::ScalarType>, at::Tensor>;
    flat.copy_(first->try_emplace({count, flat.scalar_type()}, flat.clone()).first->second);
  }
  result.copy_(flat.view(result.sizes()));
}

}  // namespace

bool has_fault(const std::string& kind) {
  return std::ranges::any_of(faults(), [&](const Fault& fault) { return fault.kind == kind; });
}

void inject_faults(const Work& work, const std::vector<at::Tensor>& results) {
  for (Fault& fault : faults()) {
    if (fault.work != work.name ||
        !std::ranges::all_of(fault.conditions, [&](const auto& condition) { return holds(condition, fault, work); }))
      continue;
    if (fault.kind == "noted") {
      note_once(fault);
      continue;
    }
    misbehave(fault.kind);
    if (!results.empty() && results.front().numel() > 0) spoil(fault.kind, results.front());
  }
}

void raise_deferred_error() { TORCH_CHECK(!has_deferred_error, "HIP error: an illegal memory access was encountered"); }

}  // namespace standin
