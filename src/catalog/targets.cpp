#include "catalog/targets.h"

#include "base/lists.h"
#include "catalog/config_file.h"

namespace rocmcheck {
namespace {

struct TargetsFile {
  std::string source;
  Version complete_before;
  std::map<std::string, unsigned> other_machines;
  std::vector<TargetInfo> target;
  ROCMCHECK_FIELDS(source, complete_before, other_machines, target)
};

const TargetsFile& targets_file() { return config_file<TargetsFile>("targets.toml"); }

// Without case, spaces and brand words.
std::string product_key(const std::string& name) {
  return join(filtered(tokens(lower(name), " -_()"),
                       [](const std::string& word) {
                         return !matches_any({"amd", "radeon", "instinct", "graphics", "tm", "pro", "ai"}, word);
                       }),
              "");
}

}  // namespace

const std::vector<TargetInfo>& known_targets() { return targets_file().target; }

const TargetInfo* find_target(GfxTarget target) { return first_with(known_targets(), &TargetInfo::name, target); }

const TargetInfo* find_target_of_device(unsigned pci_device_id) {
  return first_where(known_targets(), [&](const TargetInfo& info) { return contains(info.devices, pci_device_id); });
}

Result<TargetId> target_named(const std::string& name) {
  const auto id = TargetId::parse(lower(trim(name)));
  const auto target = id ? GfxTarget::parse(id->processor) : std::nullopt;
  const GfxTarget newest = known_targets().back().name;
  if (target && (find_target(*target) != nullptr || (*target > newest && target->major <= newest.major + 1)))
    return *id;
  Strings spellings;
  for (const TargetInfo& info : known_targets()) {
    const auto is_it = [&](const std::string& product) {
      return product_key(product) == product_key(name) || product_key(product) == "rx" + product_key(name);
    };
    if (std::ranges::any_of(info.names, is_it)) return TargetId{info.name.str()};
    spellings.push_back(info.name.str());
    append(spellings, info.names);
  }
  if (trim(name).empty()) return failure("a target is empty");
  return failure("\"{}\" is no known target or product.{}", name, suggestion(name, spellings));
}

std::optional<std::string> processor_of_machine(unsigned elf_machine) {
  if (const auto* info = first_with(known_targets(), &TargetInfo::machine, elf_machine)) return info->name.str();
  for (const auto& [name, machine] : targets_file().other_machines) {
    if (machine == elf_machine) return name;
  }
  return std::nullopt;
}

bool runtime_knows(const std::optional<Version>& rocm, GfxTarget target) {
  const TargetInfo* info = find_target(target);
  constexpr unsigned kRdna = 10;
  if (info == nullptr) return !rocm || target.major < kRdna || *rocm >= targets_file().complete_before;
  return !rocm || !info->unknown_before || *rocm >= *info->unknown_before;
}

}  // namespace rocmcheck
