#include "probes/paste.h"

#include "catalog/known_bugs.h"
#include "catalog/packages.h"
#include "catalog/targets.h"
#include "model/gpu_variables.h"
#include "probes/kernel_log.h"

namespace rocmcheck {
namespace {

constexpr size_t kMostOfAKind = 64;
constexpr size_t kLongestValue = 200;

void remember(std::vector<PastedGpu>& gpus, const PastedGpu& gpu) {
  if (gpus.size() < kMostOfAKind) add_once(gpus, gpu);
}

// The word that follows the marker, or nothing.
std::string word_after(const std::string& line, std::string_view marker) {
  const size_t at = line.find(marker);
  if (at == std::string::npos) return {};
  const Strings rest = tokens(line.substr(at + marker.size(), kLongestValue), " :,()[]\"'");
  return rest.empty() ? "" : rest.front();
}

// The longest run of words that is a product's name, from the first place where one is.
const TargetInfo* product_in(const std::string& lowered) {
  constexpr size_t kMostWords = 4;
  const Strings words = tokens(lowered.substr(0, 2 * kLongestValue), " ,:;=()[]/\"'?!.");
  for (auto first = words.begin(); first != words.end(); ++first) {
    // A bare model number could be anything.
    if (!matches_any({"radeon", "rx*", "instinct", "mi?*"}, *first)) continue;
    for (auto count = std::min<ptrdiff_t>(kMostWords, words.end() - first); count > 0; --count) {
      if (const TargetInfo* info = find_target_of_product(join(Strings(first, first + count), " "))) return info;
    }
  }
  return nullptr;
}

const TargetInfo* device_in(const std::string& lowered) {
  for (const char* vendor : {"1002:0x", "1002:"}) {
    if (const auto id = parse_number<unsigned>(word_after(lowered, vendor), 16)) return find_target_of_device(*id);
  }
  return nullptr;
}

// Many lines list the targets that some code is built for. These say what the GPU is.
std::optional<GfxTarget> reported_target_in(const std::string& lowered) {
  for (const char* marker :
       {"amd arch", "gpu arch", "gpu architecture", "gcnarchname=", "gpu_type=", "compute=", "gfx version"}) {
    if (const auto target = GfxTarget::parse(word_after(lowered, marker))) return target;
  }
  const bool names_product = has_text(lowered, "radeon") || has_text(lowered, "instinct");
  for (const char* marker : {"(gfx", ", gfx"}) {
    if (const auto target = GfxTarget::parse("gfx" + word_after(lowered, marker)); target && names_product)
      return target;
  }
  return std::nullopt;
}

bool is_version(const std::string& word) { return Version::parse(word).value_or(Version()).size() > 1; }

// From "file:///wheels/torch-2.6.0%2Brocm6.4.1-cp312-cp312-linux_x86_64.whl".
std::string version_of_wheel(const std::string& address) {
  const Strings parts = split(file_name(address), '-');
  return parts.size() > 1 ? replace_all(parts[1], "%2B", "+") : "";
}

// Error messages suggest variables too. One that is set starts a line, or follows what sets it.
bool leads_to_assignment(const std::string& word) {
  return matches_any({"export", "env", "ENV", "-e", "--env", "-", "set", "sudo", "*$", "*#", "*=*", "&&"}, word);
}

}  // namespace

void PasteReader::add_line(const std::string& line) {
  const std::string lowered = lower(line);
  if (const size_t colon = line.find(':'); colon != std::string::npos && line.size() < 2 * kLongestValue) {
    const std::string key = trim(lowered.substr(0, colon), " *-");
    const std::string value = trim(line.substr(colon + 1), " *");
    read_agent(key, value);
    read_versions(key, value);
  }
  // A processor's name includes its graphics, which need not be the GPU in question, nor even be switched on.
  if (!is_in_gpu_agent_ && !matches_any({"model name*", "cpu*"}, trim(lowered, " *-#"))) read_gpu(lowered);
  if (has_text(lowered, "nvidia geforce") || has_text(lowered, "nvidia rtx")) machine_.names_nvidia_gpu = true;
  if (line == "*** Done ***") has_whole_agent_list_ = true;
  read_system(line);
  const Strings words = tokens(line, " ");
  read_package(words);
  read_variables(line, words);
  if (has_text(line, "amdgpu") || has_text(line, "kfd")) keep_if_known(line.substr(0, 2 * kLongestValue), machine_.log);
}

void PasteReader::read_agent(const std::string& key, const std::string& value) {
  if (key == "name") {
    const auto target = GfxTarget::parse(value);
    is_in_gpu_agent_ = target && agents_.size() < kMostOfAKind;
    if (is_in_gpu_agent_) agents_.push_back({.reported = target});
  }
  if (!is_in_gpu_agent_) return;
  PastedGpu& gpu = agents_.back();
  const TargetInfo* info = nullptr;
  if (key == "marketing name") {
    gpu.name = value;
    info = product_in(lower(value));
  }
  if (key == "chip id") info = find_target_of_device(parse_number<unsigned>(split(value, '(').front()).value_or(0));
  if (info != nullptr) gpu.real = info->name;
}

void PasteReader::read_versions(const std::string& key, const std::string& value) {
  const std::string first_word = split(value, ' ').front();
  if (matches_any({"*pytorch version", "torch version", "torch"}, key) && is_version(first_word))
    add_package("torch", first_word);
  if (key == "cuda used to build pytorch" && is_version(value)) machine_.torch_flavour = Flavour::cuda;
  if (key == "rocm used to build pytorch" && is_version(value)) machine_.torch_flavour = Flavour::rocm;
  if (machine_.rocm) return;
  // HIP's third number is a build, and ComfyUI writes "(6, 4)".
  if (matches_any({"rocm used to build pytorch", "*rocm version"}, key)) {
    const auto version = Version::parse(join(tokens(replace_all(lower(value), "rocm", ""), "(), "), "."));
    constexpr int kLeastBuild = 100;
    if (version) machine_.rocm = version->part(2) >= kLeastBuild ? version->series() : *version;
  }
}

void PasteReader::read_gpu(const std::string& lowered) {
  constexpr size_t kMostSearches = 2000;
  const auto reported = has_text(lowered, "gfx") ? reported_target_in(lowered) : std::nullopt;
  const TargetInfo* info = device_in(lowered);
  const bool may_name_product = matches_any({"*radeon*", "*rx*", "*instinct*", "*mi?0*", "*mi??5*"}, lowered);
  if (info == nullptr && may_name_product && product_searches_++ < kMostSearches) info = product_in(lowered);
  PastedGpu gpu{.reported = reported};
  if (info != nullptr) gpu = {info->products, info->name, reported};
  if (reported) {
    remember(logged_, gpu);
  } else if (info != nullptr) {
    remember(products_, gpu);
  }
}

void PasteReader::read_system(const std::string& line) {
  if (has_text(line, "-microsoft-standard") || has_text(line, "WSL environment detected")) machine_.is_wsl = true;
  for (const char* marker : {":\\Users\\", ":\\Program Files", "\\site-packages\\", "[WinError ", "Microsoft Windows 1",
                             "Windows fatal exception", ".dll"}) {
    if (has_text(line, marker)) machine_.names_windows = true;
  }
  for (const char* marker : {"ROCk module version", "amdgpu version:"}) {
    if (const std::string version = word_after(line, marker); is_version(version)) machine_.dkms = version;
  }
  if (!machine_.kernel.empty()) return;
  Strings candidates;
  for (const char* marker :
       {"Linux version", "platform: Linux-", "Kernel:", "Kernel version", "Kernel Version", "kernel "})
    candidates.push_back(word_after(line, marker));
  // uname -a
  if (matches_glob("Linux * *.* #*", line)) candidates.push_back(tokens(line, " ")[2]);
  if (const auto* release = first_where(candidates, is_version))
    machine_.kernel = release->substr(0, release->find("-x86_64-with"));
}

void PasteReader::read_conda_build(const std::string& build) {
  if (has_text(build, "cuda")) machine_.torch_flavour = Flavour::cuda;
  if (has_text(build, "cpu")) machine_.torch_flavour = Flavour::cpu;
}

void PasteReader::read_package(const Strings& words) {
  constexpr size_t kMostColumns = 5;
  if (words.empty() || words.size() > kMostColumns) return;
  const size_t first = words.size() > 1 && matches_any({"[pip*]", "[conda]", "+"}, words[0]) ? 1 : 0;
  const size_t equals = words[first].find("==");
  if (equals != std::string::npos) {
    add_package(words[first].substr(0, equals), words[first].substr(equals + 2));
  } else if (first + 2 < words.size() && words[first + 1] == "@") {
    add_package(words[first], version_of_wheel(words[first + 2]));
  } else if (first + 2 < words.size() && words[first] == "pytorch") {
    add_package("torch", words[first + 1]);
    read_conda_build(words[first + 2]);
  } else if (first + 1 < words.size()) {
    add_package(words[first], words[first + 1]);
  }
}

void PasteReader::add_package(const std::string& name, const std::string& version) {
  if (!is_version(version) || machine_.packages.size() >= kMostOfAKind) return;
  const std::string normal = normalised_package_name(name);
  const bool matters = matches_any({"torch", "rocm-sdk-core", "amd-torch-device-*", "nvidia-cu*"}, normal) ||
                       !traits_of_package(normal).names.empty() || has_known_bugs(normal);
  if (matters && first_with(machine_.packages, &Package::name, normal) == nullptr)
    machine_.packages.push_back({.name = normal.substr(0, kLongestValue), .version = version.substr(0, kLongestValue)});
}

void PasteReader::read_variables(const std::string& line, const Strings& words) {
  // Ollama lists all that it knows as NAME:value, also the empty ones.
  const bool is_ollamas = has_text(line, "env=\"map[");
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string word = trim(replace_all(replace_all(words[i], "Environment=", ""), "env=\"map[", ""), "\"'`;]");
    const size_t sign = word.find(is_ollamas ? ':' : '=');
    if (sign == std::string::npos || !is_gpu_setting(word.substr(0, sign))) continue;
    const std::string value = trim(word.substr(sign + 1, kLongestValue), "\"'");
    const bool is_set =
        is_ollamas ? !value.empty() : i == 0 || leads_to_assignment(words[i - 1]) || has_text(line, "msg=");
    if (is_set && machine_.variables.size() < kMostOfAKind)
      machine_.variables[word.substr(0, std::min(sign, kLongestValue))] = value;
  }
}

PastedMachine PasteReader::machine() const {
  PastedMachine machine = machine_;
  machine.gpus = agents_.empty() ? logged_ : agents_;
  // A log may give the same GPU once with its name and once without.
  std::erase_if(machine.gpus, [&](const PastedGpu& gpu) {
    return agents_.empty() && !gpu.real && std::ranges::any_of(logged_, [&](const PastedGpu& other) {
             return other.real && other.reported == gpu.reported;
           });
  });
  machine.lists_only_cpus = has_whole_agent_list_ && agents_.empty();
  if (machine.gpus.empty()) machine.gpus = products_;
  // A product on another line may be one that the writer merely speaks of, unless the override links the two.
  const auto posed = GfxTarget::from_override(value_or_empty(machine.variables, "HSA_OVERRIDE_GFX_VERSION"));
  if (machine.gpus.size() == 1 && !machine.gpus.front().real && products_.size() == 1) {
    PastedGpu& gpu = machine.gpus.front();
    const PastedGpu& product = products_.front();
    const bool are_relatives = product.real->major == gpu.reported->major && product.real->minor == gpu.reported->minor;
    if (are_relatives || gpu.reported == posed) gpu = {product.name, product.real, gpu.reported};
  }
  return machine;
}

}  // namespace rocmcheck
