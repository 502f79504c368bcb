#include "report/record_json.h"

#include "model/record.h"

namespace rocmcheck {
namespace {

// The rest of the program trusts these.
void check_invariants(const Inspection& inspection) {
  constexpr size_t kMostGpus = 1024;
  if (inspection.gpus.size() > kMostGpus) reject("it lists more than {} GPUs", kMostGpus);
  for (size_t i = 0; i < inspection.gpus.size(); ++i) {
    if (inspection.gpus[i].index != GpuIndex(i)) reject("the GPUs are not numbered in order");
  }
  if (inspection.applications.empty()) reject("it lists no application");
  for (const Application& application : inspection.applications) {
    for (const Component& component : application.software.components) {
      if (component.parts.empty()) reject("the component {} has no files", component.name);
    }
  }
}

void check_seats(const Collectives& collectives) {
  const size_t seats = collectives.seats().size();
  for (const GroupTrial& trial : collectives.trials) {
    Seats named = mapped(trial.ranks, &RankResult::seat);
    append(named, trial.seats);
    if (trial.seats.empty() || !std::ranges::is_sorted(trial.seats) || std::ranges::max(named) >= seats)
      reject("a group of its collectives has ranks that it does not list");
  }
}

}  // namespace

Json encode_record(const Record& record) { return encode(record); }

std::shared_ptr<const Record> decode_record(const Json& json) {
  auto record = std::make_shared<const Record>(decode<Record>(json));
  check_invariants(record->inspection);
  for (size_t i = 0; i < record->inspection.applications.size(); ++i) {
    const auto* others = first_with(record->runs_of_others, &ApplicationRuns::application, i);
    if (i > 0 && others == nullptr) continue;
    for (const Run& run : i == 0 ? record->runs : others->runs) {
      if (run.collectives) check_seats(*run.collectives);
    }
  }
  for (const ApplicationRuns& other : record->runs_of_others) {
    if (other.application >= record->inspection.applications.size())
      reject("it has runs of an application that it does not list");
  }
  return record;
}

}  // namespace rocmcheck
