#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/check_id.h"
#include "model/environment_change.h"
#include "model/mishap.h"
#include "model/numbers.h"
#include "model/operators.h"
#include "model/target.h"
#include "model/torch_device.h"

// What groups of GPUs made of collectives, with one process for each.
namespace rocmcheck {

ROCMCHECK_ENUM(Collective, all_reduce, all_gather, reduce_scatter, broadcast, all_to_all)

inline CheckId check_of(Collective operation) { return CheckId("collective." + name_of(operation)); }

struct CollectiveCase {
  Collective operation = Collective::all_reduce;
  DType dtype = DType::float32;
  int64_t count = 0;  // Of the elements of its largest buffer.
  bool is_timed = false;
  ROCMCHECK_FIELDS(operation, dtype, count, is_timed)
};

// A GPU that takes part. Groups name it by its place among all seats.
struct Seat {
  int task = 0;  // The rocmcheck that runs its process.
  int node = 0;
  std::optional<GpuIndex> gpu;
  std::optional<PciAddress> pci;
  TorchDevice device;
  ROCMCHECK_FIELDS(task, node, gpu, pci, device)
};

using Seats = std::vector<size_t>;

// One rank's results of one collective.
struct CollectiveTally {
  Collective operation = Collective::all_reduce;
  size_t cases = 0;
  bool is_finished = false;
  std::optional<CollectiveCase> first_wrong;
  uint64_t wrong_elements = 0;  // In that case.
  uint64_t largest_bytes = 0;
  std::optional<double> bus_bytes_per_second;
  ROCMCHECK_FIELDS(operation, cases, is_finished, first_wrong, wrong_elements, largest_bytes, bus_bytes_per_second)
};

struct RankResult {
  size_t seat = 0;
  std::vector<CollectiveTally> tallies;
  std::optional<Mishap> mishap;
  std::optional<CollectiveCase> stopped_at;
  size_t steps = 0;    // That it completed. All ranks take the same ones.
  double seconds = 0;  // Until it ended. One rank's mishap brings on those of the others.
  ROCMCHECK_FIELDS(seat, tallies, mishap, stopped_at, steps, seconds)
};

// All seats on all cases; the failed cases again, on all seats or on a part of them; and all under a workaround.
ROCMCHECK_ENUM(GroupPurpose, whole, control, part, cure)

struct GroupTrial {
  GroupPurpose purpose = GroupPurpose::whole;
  Seats seats;
  EnvironmentChange change;
  std::vector<RankResult> ranks;
  ROCMCHECK_FIELDS(purpose, seats, change, ranks)
};

// What each task tells the others before the first collective.
struct Attendee {
  int task = 0;
  int node = 0;
  std::string host;
  std::vector<Seat> seats;
  std::vector<Collective> operations;
  bool is_full = false;
  bool retries_hangs = false;
  ROCMCHECK_FIELDS(task, node, host, seats, operations, is_full, retries_hangs)
};

struct Collectives {
  std::vector<Attendee> attendees;
  std::vector<int> absent;           // Tasks that never came, or that fell silent.
  std::optional<Mishap> no_meeting;  // Why this task could not reach the rendezvous, or lost it.
  std::vector<GroupTrial> trials;

  std::vector<Seat> seats() const;
  ROCMCHECK_FIELDS(attendees, absent, no_meeting, trials)
};

inline std::vector<Seat> Collectives::seats() const {
  std::vector<Seat> all;
  for (const Attendee& attendee : attendees) all.insert(all.end(), attendee.seats.begin(), attendee.seats.end());
  return all;
}

}  // namespace rocmcheck
