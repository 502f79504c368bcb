// Preloaded into Wine, beside the simulated kernel. TESTBED_ROCM is the folder of ROCm's libraries.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <string>

#include "bridge.h"

namespace {

std::array<int, 2> printed;
bool has_started = false;

void start(const char* visible) {
  has_started = true;
  dup2(printed[1], STDERR_FILENO);
  // Windows knows none of these, and the DLL has applied its own filter.
  for (const char* name : {"HSA_OVERRIDE_GFX_VERSION", "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) unsetenv(name);
  setenv("HIP_VISIBLE_DEVICES", visible, 1);
}

void* find(const char* name, const char* visible) {
  if (!has_started) start(visible);
  const char* folder = getenv("TESTBED_ROCM");
  for (const char* family : {"amd_comgr", "hsa-runtime64", "amdhip64", "hiprtc"}) {
    void* library = dlopen((std::string(folder == nullptr ? "" : folder) + "/lib" + family + ".so").c_str(), RTLD_NOW);
    if (void* function = library == nullptr ? nullptr : dlsym(library, name)) return function;
  }
  return nullptr;
}

char next_printed() {
  char letter = 0;
  while (read(printed[0], &letter, 1) < 0) {
  }
  return letter;
}

__attribute__((constructor)) void publish() {
  constexpr int kHow = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
  if (mmap(meeting_place(), sizeof(Bridge), PROT_READ | PROT_WRITE, kHow, -1, 0) == MAP_FAILED) return;
  if (pipe2(printed.data(), O_CLOEXEC) == 0) *meeting_place() = {find, next_printed};
}

}  // namespace

// Wine would take the signal for an exit with status 0. The DLL ends the process as Windows does.
extern "C" void abort() {
  if (has_started && write(printed[1], "", 1) == 1) sleep(10);
  _exit(134);
}
