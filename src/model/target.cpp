#include "model/target.h"

#include <cstdio>

namespace rocmcheck {
namespace {

std::string feature_suffix(std::string_view name, Feature setting) {
  return setting == Feature::any ? "" : text(":{}{}", name, setting == Feature::on ? '+' : '-');
}

}  // namespace

std::optional<GfxTarget> GfxTarget::parse(std::string_view name) {
  constexpr size_t kShortest = std::string_view("gfx900").size();
  if (!name.starts_with("gfx") || name.size() < kShortest || name.size() > kShortest + 1) return std::nullopt;
  const auto major = parse_number<unsigned>(name.substr(3, name.size() - 5));
  const auto minor = parse_number<unsigned>(name.substr(name.size() - 2, 1), 16);
  const auto stepping = parse_number<unsigned>(name.substr(name.size() - 1), 16);
  if (!major || !minor || !stepping) return std::nullopt;
  return GfxTarget{*major, *minor, *stepping};
}

std::optional<GfxTarget> GfxTarget::from_kfd(uint64_t version) {
  const GfxTarget target{static_cast<unsigned>(version / 10000 % 100), static_cast<unsigned>(version / 100 % 100),
                         static_cast<unsigned>(version % 100)};
  if (target.major == 0 || target.minor > 15 || target.stepping > 15) return std::nullopt;
  return target;
}

std::optional<GfxTarget> GfxTarget::from_override(const std::string& value) {
  GfxTarget target;
  char trailing = 0;
  auto& [major, minor, stepping] = target;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the runtime uses sscanf, quirks and all.
  const int fields = std::sscanf(value.c_str(), "%u.%u.%u%c", &major, &minor, &stepping, &trailing);
  if (fields != 3 || major > 63 || minor > 255 || stepping > 255) return std::nullopt;
  return target;
}

std::optional<TargetId> TargetId::parse(std::string_view spelling) {
  const Strings parts = split(spelling, ':');
  TargetId id{.processor = parts.front()};
  if (id.processor.empty()) return std::nullopt;
  for (size_t i = 1; i < parts.size(); ++i) {
    if (!parts[i].ends_with('+') && !parts[i].ends_with('-')) return std::nullopt;
    const Feature setting = parts[i].ends_with('+') ? Feature::on : Feature::off;
    const std::string name = parts[i].substr(0, parts[i].size() - 1);
    if (name != "xnack" && name != "sramecc") return std::nullopt;
    (name == "xnack" ? id.xnack : id.sramecc) = setting;
  }
  return id;
}

std::string TargetId::str() const {
  return processor + feature_suffix("sramecc", sramecc) + feature_suffix("xnack", xnack);
}

std::optional<PciAddress> PciAddress::parse(std::string_view spelling) {
  std::vector<unsigned> numbers;
  for (const auto& digits : tokens(spelling, ":.")) {
    const auto number = parse_number<unsigned>(digits, 16);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  if (numbers.size() != 4) return std::nullopt;
  return PciAddress{numbers[0], numbers[1], numbers[2], numbers[3]};
}

PciAddress PciAddress::from_location(uint64_t domain, uint64_t location) {
  const auto bits = static_cast<unsigned>(location);
  return {static_cast<unsigned>(domain), bits >> 8U & 0xffU, bits >> 3U & 0x1fU, bits & 7U};
}

}  // namespace rocmcheck
