#include "base/frame.h"

#include <unistd.h>

#include <array>
#include <bit>
#include <cerrno>

namespace rocmcheck {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr uint64_t kLongestHeader = 16ULL << 20U;
constexpr uint64_t kLongestPayload = 2ULL << 30U;

using Lengths = std::array<uint64_t, 2>;
using LengthBytes = std::array<char, sizeof(Lengths)>;

template <class Pointer, class Transfer>
bool transfer_all(Transfer transfer, Pointer data, size_t size) {
  while (size > 0) {
    const ssize_t moved = transfer(kChannelDescriptor, data, size);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    data += moved;
    size -= static_cast<size_t>(moved);
  }
  return true;
}

}  // namespace

std::optional<Frame> read_frame(const ReadBytes& read_bytes) {
  LengthBytes prefix{};
  if (!read_bytes(prefix.data(), prefix.size())) return std::nullopt;
  const auto [header_size, payload_size] = std::bit_cast<Lengths>(prefix);
  if (header_size > kLongestHeader || payload_size > kLongestPayload) return std::nullopt;
  Frame frame{std::string(header_size, '\0'), std::string(payload_size, '\0')};
  if (!read_bytes(frame.header.data(), header_size) || !read_bytes(frame.payload.data(), payload_size)) {
    return std::nullopt;
  }
  return frame;
}

bool write_frame(const WriteBytes& write_bytes, std::string_view header, std::string_view payload) {
  const auto prefix = std::bit_cast<LengthBytes>(Lengths{header.size(), payload.size()});
  return write_bytes(std::string(prefix.begin(), prefix.end()).append(header)) && write_bytes(payload);
}

std::optional<Frame> receive_from_parent() {
  return read_frame([](char* data, size_t size) { return transfer_all(read, data, size); });
}

bool send_to_parent(std::string_view header, std::string_view payload) {
  const auto write_bytes = [](std::string_view bytes) { return transfer_all(write, bytes.data(), bytes.size()); };
  return write_frame(write_bytes, header, payload);
}

}  // namespace rocmcheck
