#include "probes/apps/ollama.h"

#include "base/paths.h"
#include "base/version.h"
#include "probes/apps/places.h"

namespace rocmcheck {
namespace {

// As envconfig/config.go reads it: empty is unset, and what is no "false" is true.
std::optional<bool> switch_of(const Environment& variables, const std::string& name) {
  const std::string value = trim(value_or_empty(variables, name), " \"'");
  if (value.empty()) return std::nullopt;
  return !matches_any({"0", "f", "F", "false", "False", "FALSE"}, value);
}

}  // namespace

void prefer_named_folder(const Environment& variables, Strings& folders) {
  const std::string named = ollamas_only_folder(variables);
  std::ranges::stable_partition(folders, [&](const std::string& folder) { return file_name(folder) != named; });
}

void read_ollamas_choices(const Host& host, const Environment& variables, Ggml& ggml) {
  // From 0.30 it runs llama-server, has Vulkan on by default, and leaves out most integrated GPUs.
  const bool is_recent = std::ranges::any_of(ggml.searched, [&](const std::string& folder) {
    return host.exists(path_in(folder, program_file(host, "llama-server")));
  });
  const bool may_use_vulkan = !ggml.vulkan.empty() && switch_of(variables, "OLLAMA_VULKAN").value_or(is_recent);
  const std::string only_folder = ollamas_only_folder(variables);
  ggml.chooses_vulkan = may_use_vulkan && (only_folder == "vulkan" || ggml.hip.empty());
  ggml.has_vulkan_in_reserve = may_use_vulkan && only_folder.empty() && !ggml.lacks_vulkan_driver;
  const auto admits_integrated = switch_of(variables, "OLLAMA_IGPU_ENABLE");
  ggml.drops_integrated_gpus = is_recent && !admits_integrated.value_or(false);
  ggml.drops_strix_halo = is_recent && !admits_integrated.value_or(true);
}

void read_ollama_log(const std::string& log, Ggml& ggml) {
  constexpr size_t kKeptLines = 16;
  constexpr size_t kKeptColumns = 300;
  for (const auto& line : lines(log)) {
    const size_t message = line.find("msg=");
    const auto is_in_line = [&](const std::string& phrase) { return has_text(line, phrase); };
    if (message == std::string::npos || std::ranges::none_of(kOllamaLogPhrases, is_in_line)) continue;
    if (const size_t at = line.find("(version "); at != std::string::npos) {
      ggml.version = Version::parse(line.substr(at + std::string_view("(version ").size())).value_or(Version()).str();
      ggml.output.clear();
    } else if (ggml.output.size() < kKeptLines) {
      ggml.output.push_back(shortened(line.substr(message), kKeptColumns));
    }
  }
}

}  // namespace rocmcheck
