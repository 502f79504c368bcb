// amdhip64 and hiprtc for Windows, over the bridge. FAULT names a way in which some real builds go wrong.

#include <windows.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "bridge.h"

#ifndef FAULT
#define FAULT ""
#endif

namespace {

using Text = std::array<char, 64>;

bool has_fault(const char* name) { return std::strcmp(FAULT, name) == 0; }

bool read_variable(const char* name, Text& value) {
  SetLastError(0);
  return GetEnvironmentVariableA(name, value.data(), value.size()) != 0 || GetLastError() == 0;
}

// By PAL's rules the list is a set, skips empty entries, and ends at a bad one.
unsigned chosen_by(Text list, size_t count) {
  unsigned chosen = 0;
  for (char* entry = std::strtok(list.data(), ","); entry != nullptr; entry = std::strtok(nullptr, ",")) {
    char* end = nullptr;
    const unsigned long number = std::strtoul(entry, &end, 10);
    if (*end != '\0' || number >= count) break;
    chosen |= 1U << number;
  }
  return chosen;
}

DWORD WINAPI pass_on_printed(void* /*unused*/) {
  while (const char letter = meeting_place()->next_printed()) {
    DWORD written = 0;
    WriteFile(GetStdHandle(STD_ERROR_HANDLE), &letter, 1, &written, nullptr);
  }
  return static_cast<DWORD>(TerminateProcess(GetCurrentProcess(), 0xC0000409));
}

}  // namespace

// TESTBED_HIP_ORDER has a digit for each simulated GPU, in the order in which this HIP lists them.
extern "C" __declspec(dllexport) const char* testbed_visible_devices() {
  static Text visible;
  Text order{};
  Text list{};
  read_variable("TESTBED_HIP_ORDER", order);
  const size_t count = std::strlen(order.data());
  const bool is_filtered = read_variable("HIP_VISIBLE_DEVICES", list) || read_variable("CUDA_VISIBLE_DEVICES", list);
  const unsigned chosen = is_filtered ? chosen_by(list, count) : ~0U;
  size_t length = 0;
  for (size_t i = 0; i < count && !has_fault("no device"); ++i) {
    if ((chosen >> i & 1U) == 0) continue;
    if (length > 0) visible[length++] = ',';
    visible[length++] = order[i];
  }
  visible[length] = '\0';
  return visible.data();
}

namespace {

// Every call that rocmcheck makes takes at most eleven integers or pointers, so one shape serves all.
#define PARAMETERS                                                                                            \
  intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g, intptr_t h, intptr_t i, \
      intptr_t j, intptr_t k
using Call = __attribute__((sysv_abi)) intptr_t(PARAMETERS);

intptr_t cross(const char* name, PARAMETERS) {
  constexpr intptr_t kInvalidValue = 1;
  static HANDLE listener = nullptr;
  if (listener == nullptr && std::strncmp(name, "hiprtc", 6) != 0)
    listener = CreateThread(nullptr, 0, pass_on_printed, nullptr, 0, nullptr);
  if (has_fault("crash")) RaiseException(EXCEPTION_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, nullptr);
  if (has_fault("no memory info") && std::strcmp(name, "hipMemGetInfo") == 0) return kInvalidValue;
  return reinterpret_cast<Call*>(meeting_place()->find(name, testbed_visible_devices()))(a, b, c, d, e, f, g, h, i, j,
                                                                                         k);
}

}  // namespace

#define CROSSES(name) \
  extern "C" __declspec(dllexport) intptr_t name(PARAMETERS) { return cross(#name, a, b, c, d, e, f, g, h, i, j, k); }

// NOLINTBEGIN(readability-identifier-naming)
CROSSES(hipDeviceCanAccessPeer)
CROSSES(hipDeviceEnablePeerAccess)
CROSSES(hipDeviceGetName)
CROSSES(hipDeviceGetPCIBusId)
CROSSES(hipDeviceSynchronize)
CROSSES(hipDeviceTotalMem)
CROSSES(hipGetDeviceCount)
CROSSES(hipGetDevicePropertiesR0600)
CROSSES(hipGetErrorName)
CROSSES(hipMalloc)
CROSSES(hipMemGetInfo)
CROSSES(hipMemcpy)
CROSSES(hipMemcpyPeer)
CROSSES(hipModuleGetFunction)
CROSSES(hipModuleLaunchKernel)
CROSSES(hipModuleLoadData)
CROSSES(hipRuntimeGetVersion)
CROSSES(hipSetDevice)
CROSSES(hiprtcCompileProgram)
CROSSES(hiprtcCreateProgram)
CROSSES(hiprtcGetCode)
CROSSES(hiprtcGetCodeSize)
CROSSES(hiprtcGetProgramLog)
CROSSES(hiprtcGetProgramLogSize)
// NOLINTEND(readability-identifier-naming)
