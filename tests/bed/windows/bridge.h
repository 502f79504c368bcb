#pragma once

// A Windows DLL's calls to HIP run in a real ROCm for Linux, inside the same Wine process. Each half knows only its
// own system, so they meet at a fixed address. This is not HIP for Windows, which lies on PAL.
struct Bridge {
  // `visible` is the value of HIP_VISIBLE_DEVICES for Linux. It counts in the first call only.
  __attribute__((sysv_abi)) void* (*find)(const char* name, const char* visible);
  // Waits for the next letter of what ROCm prints. 0 means that it has aborted.
  __attribute__((sysv_abi)) char (*next_printed)();
};

inline Bridge* meeting_place() { return reinterpret_cast<Bridge*>(0x6000000000); }  // NOLINT(performance-no-int-to-ptr)
