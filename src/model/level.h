#pragma once

#include "base/reflection.h"

// How far a run goes.
namespace rocmcheck {

ROCMCHECK_ENUM(Level, passive, runtime, standard, full)

// What has to run before a check can be judged, in the order in which it does. From `first_operator` on, a suite runs
// on a torch device.
ROCMCHECK_ENUM(Suite, none, hsa, smi, hip, hip_copies, hip_memory, probe_kernel, blas, hip_peer_copies, ggml,
               import_torch, import_companions, first_operator, sweep, model, memory, allocator, peer_copies,
               throughput, feature, program, collective, soak)

constexpr bool runs_on_torch_device(Suite suite) { return suite >= Suite::first_operator && suite < Suite::program; }
// These take all devices at once, after the level, and have runs of their own.
constexpr bool runs_on_all_devices(Suite suite) { return suite > Suite::program; }

}  // namespace rocmcheck
