// Compiled at run time by hiprtc. It includes nothing, so that it builds for targets that do not exist yet.
// hip_tests.cpp holds the sizes and works out the same results on the host.
extern "C" __attribute__((global)) void rocmcheck_probe(const unsigned* input, unsigned* output) {
  constexpr unsigned kThreads = 256, kBlocks = 4, kCount = kThreads * kBlocks;
  __attribute__((shared)) unsigned tile[kThreads];
  const unsigned thread = __builtin_amdgcn_workitem_id_x();
  const unsigned block = __builtin_amdgcn_workgroup_id_x();
  const unsigned i = block * kThreads + thread;
  const auto wait_for_block = [] {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  };

  output[i] = input[i] * 3 + i;

  tile[thread] = input[i];
  wait_for_block();
  output[kCount + i] = tile[kThreads - 1 - thread];

  // Exact in single precision, fused or not.
  const float x = static_cast<float>(input[i] % 1024);
  const float y = x * x * 0.25f - x + 0.5f;
  output[2 * kCount + i] = __builtin_bit_cast(unsigned, y);

  for (unsigned half = kThreads / 2; half > 0; half /= 2) {
    wait_for_block();
    if (thread < half) tile[thread] += tile[thread + half];
  }
  if (thread == 0) output[3 * kCount + block] = tile[0];
}
