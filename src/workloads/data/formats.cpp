#include "workloads/data/formats.h"

namespace rocmcheck {
namespace {

class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : left_(bytes) {}

  std::string_view rest() const { return left_; }

  std::string_view take(uint64_t count) {
    if (count > left_.size()) reject("truncated: {} short", count_of(count - left_.size(), "byte"));
    return std::exchange(left_, left_.substr(count)).substr(0, count);
  }

  uint64_t big_endian(size_t size) {
    uint64_t number = 0;
    for (const char byte : take(size)) number = number << 8U | static_cast<uint8_t>(byte);
    return number;
  }

  uint64_t little_endian(size_t size) {
    const std::string_view bytes = take(size);
    uint64_t number = 0;
    for (size_t i = size; i-- > 0;) number = number << 8U | static_cast<uint8_t>(bytes[i]);
    return number;
  }

  void skip_line() {
    while (take(1) != "\n") continue;
  }

 private:
  std::string_view left_;
};

// Protocol 2 has no bytes type, so Python 3 writes bytes as text with one character for each.
std::string latin1_from_utf8(std::string_view utf8) {
  std::string bytes;
  for (size_t i = 0; i < utf8.size(); ++i) {
    const auto lead = static_cast<uint8_t>(utf8[i]);
    const bool has_two = lead >= 0xc0 && i + 1 < utf8.size();
    bytes += has_two ? static_cast<char>(static_cast<unsigned>(lead) << 6U | (static_cast<uint8_t>(utf8[++i]) & 0x3fU))
                     : utf8[i];
  }
  return bytes;
}

struct PickleItem {
  std::optional<uint64_t> number;
  std::optional<std::string> string;
};

PickleItem read_opcode(char opcode, Cursor& cursor) {
  const auto is_in = [&](std::string_view opcodes) { return opcodes.find(opcode) != std::string_view::npos; };
  if (is_in("KMJ")) return {.number = cursor.little_endian(size_t{1} << std::string_view("KMJ").find(opcode))};
  if (is_in("UC\x8c")) return {.string = std::string(cursor.take(cursor.little_endian(1)))};
  if (is_in("TB")) return {.string = std::string(cursor.take(cursor.little_endian(4)))};
  if (is_in("\x8e\x96")) return {.string = std::string(cursor.take(cursor.little_endian(8)))};
  if (opcode == 'X') return {.string = latin1_from_utf8(cursor.take(cursor.little_endian(4)))};
  if (opcode == 'c') {
    cursor.skip_line();
    cursor.skip_line();
  } else if (is_in("\x80qh")) {
    cursor.take(1);
  } else if (is_in("rj")) {
    cursor.take(4);
  } else if (opcode == '\x95') {
    cursor.take(8);
  } else if (!is_in("(}])NRbtaesu\x85\x86\x87\x88\x89\x93\x94\x98")) {
    reject("not a CIFAR-10 batch: it has the pickle opcode {:#x}", static_cast<uint8_t>(opcode));
  }
  return {};
}

}  // namespace

std::string parse_idx(std::string_view file, const Sizes& item_sizes) {
  constexpr uint64_t kUnsignedBytes = 0x800;
  Cursor cursor(file);
  if (cursor.big_endian(4) != kUnsignedBytes + 1 + item_sizes.size()) {
    reject("not an IDX file of {}", item_sizes.empty() ? "labels" : "images");
  }
  const uint64_t count = cursor.big_endian(4);
  for (const int64_t size : item_sizes) {
    if (std::cmp_not_equal(cursor.big_endian(4), size)) reject("its images are not {}", join(item_sizes, " by "));
  }
  const std::string_view items = cursor.take(count * element_count(item_sizes));
  if (!cursor.rest().empty()) reject("it is {} longer than its header says", count_of(cursor.rest().size(), "byte"));
  return std::string(items);
}

Split parse_cifar_binary(std::string_view file) {
  const size_t record = 1 + element_count(kCifarImage);
  if (file.size() % record != 0)
    reject("truncated, or not a CIFAR-10 batch: {} bytes are no whole records of {}", file.size(), record);
  Split split;
  for (Cursor cursor(file); !cursor.rest().empty();) {
    split.labels.push_back(static_cast<uint8_t>(cursor.big_endian(1)));
    split.pixels += cursor.take(record - 1);
  }
  return split;
}

Split parse_cifar_pickle(std::string_view file) {
  Cursor cursor(file);
  Split split;
  bool in_labels = false;
  for (char opcode = cursor.take(1)[0]; opcode != '.'; opcode = cursor.take(1)[0]) {
    PickleItem item = read_opcode(opcode, cursor);
    if (item.number && in_labels) split.labels.push_back(static_cast<uint8_t>(std::min<uint64_t>(*item.number, 255)));
    if (!item.string || item.string == "latin1") continue;
    in_labels = item.string == "labels";
    if (item.string->size() > split.pixels.size()) split.pixels = std::move(*item.string);
  }
  if (split.pixels.size() != split.labels.size() * element_count(kCifarImage)) {
    reject("not a CIFAR-10 batch: it has {} and {} bytes of pixels", count_of(split.labels.size(), "label"),
           split.pixels.size());
  }
  return split;
}

}  // namespace rocmcheck
