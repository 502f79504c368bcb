#pragma once

#include <cstdint>
#include <string>
#include <vector>

// A simulated Linux kernel, preloaded under the real ROCm libraries. It executes no GPU instructions.
// $TESTBED_ROOT holds the machine's files, and in the file "script" how its devices behave.
namespace bed {

// The words of one line, after the first.
using Line = std::vector<std::string>;

struct Gpu {
  uint32_t id = 0;
  uint32_t minor = 0;
  uint32_t device_id = 0;
  uint32_t revision = 0;
  uint32_t family = 0;
  uint32_t compute_units = 0;
  uint64_t memory_bytes = 0;
};

const std::string& root();
// The line "`verb` `subject` ...", without the subject, or null. One that ends in "unless NAME=value" lapses under
// that variable, and one that ends in "while NAME=value" needs it.
const Line* scripted(const std::string& verb, const std::string& subject);
const std::vector<Gpu>& gpus();
Gpu gpu_with_id(uint32_t id);

}  // namespace bed

// Takes the place of libc's function of that name.
#define INTERPOSE extern "C" __attribute__((visibility("default")))
