#pragma once

#include <unistd.h>

#include <string_view>
#include <utility>

#include "base/seconds.h"
#include "os/input_stream.h"

// File descriptors: owning, reading and writing them.
namespace rocmcheck {

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (is_open()) close(number_);
  }

  bool is_open() const { return number_ >= 0; }
  int get() const { return number_; }

 private:
  int number_ = -1;
};

// Throws BadInput on an interrupt, or at the limit.
void await_input(int descriptor, Seconds limit);
// As an InputStream does.
size_t read_some(int descriptor, char* data, size_t size, Seconds idle_limit = Seconds::max());
InputStream stream_of(Descriptor descriptor, Seconds idle_limit = Seconds::max());

// Sets errno if it fails. An interrupt does not stop it, since the report of an interrupted run must still get out.
bool write_all(int descriptor, std::string_view content);

}  // namespace rocmcheck
