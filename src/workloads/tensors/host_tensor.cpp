#include "workloads/tensors/host_tensor.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

namespace rocmcheck {
namespace {

template <class T>
T load(const std::string& bytes, size_t index) {
  T value;
  std::memcpy(&value, &bytes[index * sizeof value], sizeof value);
  return value;
}

template <class T>
void store(std::string& bytes, size_t index, T value) {
  std::memcpy(&bytes[index * sizeof value], &value, sizeof value);
}

// Multiplying moves the exponent from half's bias to float's, and turns subnormals into normal numbers.
float from_half(uint32_t bits) {
  const uint32_t magnitude = (bits & 0x7fffU) << 13U;
  const bool is_finite = (bits & 0x7c00U) != 0x7c00U;
  const float value =
      is_finite ? std::bit_cast<float>(magnitude) * 0x1p112F : std::bit_cast<float>(magnitude | 0x7f800000U);
  return (bits & 0x8000U) != 0 ? -value : value;
}

uint32_t round_off_bits(uint32_t bits, uint32_t dropped) {
  return (bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1U)) >> dropped;
}

uint16_t to_half(float value) {
  const float magnitude = std::abs(value);
  uint32_t bits = std::isnan(value) ? 0x7e00 : 0x7c00;
  if (magnitude < 0x1p-14F) {
    bits = static_cast<uint32_t>(std::nearbyint(magnitude * 0x1p24F));
  } else if (magnitude < 0x1p16F) {
    bits = round_off_bits(std::bit_cast<uint32_t>(magnitude * 0x1p-112F), 13);
  }
  return static_cast<uint16_t>(std::signbit(value) ? bits | 0x8000U : bits);
}

uint16_t to_bfloat(float value) {
  return std::isnan(value) ? 0x7fc0 : static_cast<uint16_t>(round_off_bits(std::bit_cast<uint32_t>(value), 16));
}

}  // namespace

size_t element_size(DType dtype) {
  constexpr std::array<size_t, 9> kSizes = {2, 2, 4, 8, 1, 1, 1, 4, 8};
  return kSizes[static_cast<size_t>(dtype)];
}

size_t element_count(const Sizes& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), size_t{1}, std::multiplies<size_t>());
}

Sizes strides_in_order(const Sizes& sizes, const std::vector<size_t>& order) {
  Sizes strides(sizes.size());
  int64_t stride = 1;
  for (size_t i = order.size(); i-- > 0;) {
    strides[order[i]] = stride;
    stride *= sizes[order[i]];
  }
  return strides;
}

HostTensor HostTensor::zeros(DType dtype, const Sizes& sizes) {
  return {.dtype = dtype, .sizes = sizes, .bytes = std::string(element_count(sizes) * element_size(dtype), '\0')};
}

double HostTensor::at(size_t index) const {
  switch (dtype) {
    case DType::float16:
      return from_half(load<uint16_t>(bytes, index));
    case DType::bfloat16:
      return std::bit_cast<float>(uint32_t{load<uint16_t>(bytes, index)} << 16U);
    case DType::float32:
      return load<float>(bytes, index);
    case DType::float64:
      return load<double>(bytes, index);
    case DType::bool_:
    case DType::uint8:
      return load<uint8_t>(bytes, index);
    case DType::int8:
      return load<int8_t>(bytes, index);
    case DType::int32:
      return load<int32_t>(bytes, index);
    case DType::int64:
      break;
  }
  return static_cast<double>(load<int64_t>(bytes, index));
}

void HostTensor::set(size_t index, double value) {
  switch (dtype) {
    case DType::float16:
      return store(bytes, index, to_half(static_cast<float>(value)));
    case DType::bfloat16:
      return store(bytes, index, to_bfloat(static_cast<float>(value)));
    case DType::float32:
      return store(bytes, index, static_cast<float>(value));
    case DType::float64:
      return store(bytes, index, value);
    case DType::bool_:
      return store(bytes, index, value != 0);
    case DType::uint8:
    case DType::int8:
      return store(bytes, index, static_cast<uint8_t>(std::llrint(value)));
    case DType::int32:
      return store(bytes, index, static_cast<int32_t>(std::llrint(value)));
    case DType::int64:
      return store(bytes, index, static_cast<int64_t>(std::llrint(value)));
  }
}

HostTensor HostTensor::as(DType other) const {
  HostTensor converted = generate(other, sizes, [&](size_t i) { return at(i); });
  converted.strides = strides;
  return converted;
}

double HostTensor::largest_magnitude() const {
  double largest = 0;
  for (size_t i = 0, total = count(); i < total; ++i) {
    const double magnitude = std::abs(at(i));
    if (magnitude > largest && std::isfinite(magnitude)) largest = magnitude;
  }
  return largest;
}

}  // namespace rocmcheck
