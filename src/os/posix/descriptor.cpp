#include "os/posix/descriptor.h"

#include <poll.h>

#include <memory>

#include "base/result.h"
#include "os/interrupts.h"

namespace rocmcheck {

// The signal may go to any thread, so its flag is polled.
void await_input(int descriptor, Seconds limit) {
  constexpr int kTickMilliseconds = 100;
  Seconds waited(0);
  for (pollfd watched{descriptor, POLLIN, 0}; !was_interrupted();) {
    if (poll(&watched, 1, kTickMilliseconds) > 0) return;
    waited += std::chrono::milliseconds(kTickMilliseconds);
    if (waited > limit) reject("nothing arrived for {:g} s", limit.count());
  }
  reject("interrupted");
}

size_t read_some(int descriptor, char* data, size_t size, Seconds idle_limit) {
  while (true) {
    await_input(descriptor, idle_limit);
    const ssize_t got = read(descriptor, data, size);
    if (got >= 0) return static_cast<size_t>(got);
    if (errno != EAGAIN && errno != EINTR) reject("{}", system_message(errno));
  }
}

InputStream stream_of(Descriptor descriptor, Seconds idle_limit) {
  return [owned = std::make_shared<Descriptor>(std::move(descriptor)), idle_limit](char* data, size_t size) {
    return read_some(owned->get(), data, size, idle_limit);
  };
}

bool write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(descriptor, content.data(), content.size());
    if (written >= 0) {
      content.remove_prefix(static_cast<size_t>(written));
    } else if (errno == EAGAIN) {
      // Whoever shares an inherited descriptor may have made it non-blocking.
      pollfd watched{descriptor, POLLOUT, 0};
      poll(&watched, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace rocmcheck
