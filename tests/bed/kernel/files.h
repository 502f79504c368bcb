#pragma once

namespace bed {

constexpr int kNoDevice = -1;
constexpr int kKfdDevice = 0;

// kKfdDevice, a render node's minor, or kNoDevice. The devices are plain files, known by their paths.
int device_behind(int descriptor);

}  // namespace bed
