#include "report/redaction.h"

#include "base/lists.h"
#include "model/facts_json.h"

namespace rocmcheck {
namespace {

constexpr std::string_view kMask = "***";
// These hold what a program or the kernel said, which can be anything.
const Strings kFreeText = {"output", "detail", "content", "error", "notes", "observations", "step", "variable_steps"};

bool is_name_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '-';
}

// `accepts` is given the characters on both sides of each occurrence.
template <class Accepts>
std::string replace_where(const std::string& line, const std::string& from, std::string_view to, Accepts accepts) {
  std::string replaced;
  size_t done = 0;
  for (size_t at = line.find(from); !from.empty() && at != std::string::npos; at = line.find(from, at + from.size())) {
    if (!accepts(at == 0 ? ' ' : line[at - 1], line[at + from.size()])) continue;
    replaced.append(line, done, at - done).append(to);
    done = at + from.size();
  }
  return replaced.append(line, done);
}

bool stands_apart(char before, char after) {
  return std::isalnum(static_cast<unsigned char>(before)) == 0 && std::isalnum(static_cast<unsigned char>(after)) == 0;
}
bool is_path_part(char before, char after) { return before == '/' && !is_name_letter(after) && after != '.'; }

// Replaces what follows each `start`, up to the first of `enders`, where `accepts` agrees.
template <class Accepts>
std::string mask_after(std::string line, std::string_view start, std::string_view enders, std::string_view mask,
                       Accepts accepts) {
  for (size_t at = line.find(start); at != std::string::npos; at = line.find(start, at)) {
    at += start.size();
    const size_t end = std::min(line.find_first_of(enders, at), line.size());
    if (end > at && accepts(line, at, end)) line.replace(at, end - at, mask);
  }
  return line;
}

std::string mask_url_credentials(std::string line) {
  for (size_t at = line.find("://"); at != std::string::npos; at = line.find("://", at + 1)) {
    const size_t start = at + 3;
    const size_t sign = line.substr(0, line.find_first_of("/ \n", start)).rfind('@');
    if (sign != std::string::npos && sign >= start) line.replace(start, sign - start, kMask);
  }
  return line;
}

std::string mask_assignments(std::string line) {
  const Strings harmless = {
      "HSA_*",   "*_VISIBLE_DEVICES", "AMD_*",          "MIOPEN_*",    "PYTORCH_*",      "ROCM_*", "GPU_*",
      "TORCH_*", "amdgpu.*",          "--offload-arch", "pages_limit", "page_pool_size", "modeset"};
  const Strings secret = {"*token*", "*secret*", "*pass*", "*key*", "*auth*", "*credential*"};
  for (size_t at = line.find('='); at != std::string::npos; at = line.find('=', at + 1)) {
    size_t start = at;
    while (start > 0 && (is_name_letter(line[start - 1]) || line[start - 1] == '.')) --start;
    const std::string name = line.substr(start, at - start);
    const char first = line[at + 1];
    const bool is_kept = matches_any(harmless, name) && !matches_any(secret, lower(name));
    if (name.empty() || is_kept || first == '=' || first == ' ' || first == '\0') continue;
    const size_t end = first == '"' || first == '\'' ? std::min(line.find(first, at + 2), line.size() - 1) + 1
                                                     : line.find_first_of(" \t\n", at);
    line.replace(at + 1, end - at - 1, kMask);
  }
  return line;
}

class Redactor {
 public:
  explicit Redactor(const Facts& facts)
      : host_(split(facts.system.host_name, '.').front()), full_host_(facts.system.host_name) {
    // An image's users and folders are nobody's.
    if (facts.image) return;
    is_personal_ = true;
    const Process& process = facts.process;
    constexpr uint32_t kFirstPerson = 1000;
    if (process.uid >= kFirstPerson) users_.push_back(process.user);
    if (const auto invoker = value_of(process.environment, "SUDO_USER"); invoker && invoker != "root")
      users_.push_back(*invoker);
    // Another process's home is not the reader's $HOME.
    if (!process.pid && trim(process.home, "/").size() > 1) home_ = "/" + trim(process.home, "/");
    if (!process.pid && process.home.starts_with("/home/")) users_.push_back(file_name(home_));
  }

  void apply(Json& json, bool is_free_text) const {
    if (json.is_string()) json = cleaned(json.get<std::string>(), is_free_text);
    if (!json.is_structured()) return;
    for (auto item = json.begin(); item != json.end(); ++item)
      apply(*item, is_free_text || (json.is_object() && contains(kFreeText, item.key())));
  }

 private:
  std::string cleaned(std::string line, bool is_free_text) const {
    if (!is_free_text && !has_text(line, "/")) return line;
    line = is_free_text ? mask_secrets(line) : mask_url_credentials(line);
    if (!is_personal_) return line;
    line = replace_where(line, home_, "$HOME",
                         [](char before, char after) { return !is_name_letter(before) && is_path_part('/', after); });

    for (const auto& user : users_)
      line = replace_where(line, user, "$USER", is_telling(user) ? stands_apart : is_path_part);
    for (const auto& host : {full_host_, host_})
      line = is_telling(host) ? replace_where(line, host, "$HOSTNAME", stands_apart) : line;
    for (const char* homes : {"/home/", "/Users/"}) {
      line = mask_after(line, homes, "/:'\" \n", "someone",
                        [](const std::string& all, size_t at, size_t) { return all[at] != '$'; });
    }
    return mask_after(line, "GPU-", " ,.:;'\"\n", kMask,
                      [&](const std::string&, size_t at, size_t end) { return is_free_text && end - at >= 8; });
  }

  // A name that is also a standard folder's would spoil every path, and tells nothing.
  static bool is_telling(const std::string& name) {
    return !contains(Strings{"localhost", "rocm", "torch",  "gpu",    "amd",  "amdgpu",  "python", "ollama", "conda",
                             "dev",       "sys",  "usr",    "lib",    "opt",  "home",    "kfd",    "node",   "nodes",
                             "linux",     "site", "render", "docker", "user", "library", "device"},
                     name) &&
           name.size() > 2;
  }

  std::string host_;
  std::string full_host_;
  std::string home_;
  Strings users_;
  bool is_personal_ = false;
};

std::string pseudonym(int gpu) { return text("GPU-{:02x}{:014x}", gpu + 1, 0); }

// Each UUID in a filter becomes the pseudonym of the GPU that it names, so the filter still means the same.
std::string with_pseudonyms(const Facts& facts, const std::string& variable, const std::string& value) {
  return join(mapped(split(value, ','),
                     [&](const std::string& entry) {
                       if (!has_text(lower(entry), "gpu-")) return entry;
                       const bool is_rocr = variable.starts_with("ROCR");
                       const auto named = filtered(facts.gpus, [&](const Gpu& gpu) {
                         return gpu.node &&
                                gpu.node->uuid.starts_with(is_rocr ? "GPU-" + lower(trim(entry)).substr(4) : entry);
                       });
                       return named.empty() || (is_rocr && named.size() > 1) ? std::string("GPU-unknown")
                                                                             : pseudonym(named.front().index);
                     }),
              ",");
}

}  // namespace

std::string mask_secrets(std::string_view said) {
  std::string masked = mask_assignments(mask_url_credentials(std::string(said)));
  for (const char* lead :
       {"Bearer ", "Basic ", "--password ", "--token ", "--user ", "--api-key ", "curl -u ", "login -p "})
    masked = mask_after(masked, lead, " \n", kMask, [](auto&&...) { return true; });
  // Tokens that give themselves away.
  for (const char* lead : {"hf_", "ghp_", "github_pat_", "glpat-", "sk-", "AKIA"}) {
    masked = mask_after(masked, lead, " '\"\n/.", kMask,
                        [](const std::string&, size_t at, size_t end) { return end - at >= 16; });
  }
  return masked;
}

Facts redact(const Facts& facts) {
  Json json = encode_facts(facts);
  Redactor(facts).apply(json, false);
  Facts safe = decode_facts(json);
  safe.system.host_name.clear();
  safe.process.user.clear();
  for (auto& [name, value] : safe.process.environment) {
    if (name.ends_with("_VISIBLE_DEVICES") || name == "GPU_DEVICE_ORDINAL") value = with_pseudonyms(facts, name, value);
    if (name == "SUDO_USER") value = "$USER";
  }
  for (Gpu& gpu : safe.gpus) {
    if (gpu.node && !gpu.node->uuid.empty()) gpu.node->uuid = pseudonym(gpu.index);
  }
  return safe;
}

}  // namespace rocmcheck
