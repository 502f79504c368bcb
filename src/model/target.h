#pragma once

#include <compare>

#include "base/reflection.h"

namespace rocmcheck {

// One GPU instruction set, such as gfx90a: major 9, minor 0, stepping 10.
struct GfxTarget {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned stepping = 0;

  static std::optional<GfxTarget> parse(std::string_view name);
  // From KFD's gfx_target_version; 0 means that the kernel does not say.
  static std::optional<GfxTarget> from_kfd(uint64_t version);
  // Accepts exactly what the HSA runtime accepts in HSA_OVERRIDE_GFX_VERSION.
  static std::optional<GfxTarget> from_override(const std::string& value);

  std::string str() const { return text("gfx{}{:x}{:x}", major, minor, stepping); }
  std::string override_value() const { return text("{}.{}.{}", major, minor, stepping); }
  auto operator<=>(const GfxTarget&) const = default;
};

enum class Feature : uint8_t { any, off, on };

// What a code object is built for, such as gfx90a:sramecc+:xnack-. The processor may also be generic, or SPIR-V.
struct TargetId {
  std::string processor;
  Feature sramecc = Feature::any;
  Feature xnack = Feature::any;

  static std::optional<TargetId> parse(std::string_view spelling);

  std::string str() const;
  auto operator<=>(const TargetId&) const = default;
};

constexpr std::string_view kSpirvProcessor = "amdgcnspirv";

struct PciAddress {
  unsigned domain = 0;
  unsigned bus = 0;
  unsigned device = 0;
  unsigned function = 0;

  static std::optional<PciAddress> parse(std::string_view spelling);
  // From the 16 bits that KFD, HSA and SMI share.
  static PciAddress from_location(uint64_t domain, uint64_t location);

  // Partitions of one card differ only in the function bits.
  PciAddress slot() const { return {domain, bus, device, 0}; }
  std::string str() const { return text("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function); }
  auto operator<=>(const PciAddress&) const = default;
};

}  // namespace rocmcheck
