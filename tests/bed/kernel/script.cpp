#include "script.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <map>

namespace bed {
namespace {

using Script = std::multimap<std::pair<std::string, std::string>, Line>;

bool is_in_force(const Line& words) {
  if (words.size() < 2) return true;
  const std::string& keyword = words[words.size() - 2];
  if (keyword != "unless" && keyword != "while") return true;
  const size_t sign = words.back().find('=');
  const char* value = getenv(words.back().substr(0, sign).c_str());
  return (value != nullptr && value == words.back().substr(sign + 1)) == (keyword == "while");
}

// By system call, since libc's open leads back here.
std::string read_script() {
  std::string content;
  const auto file = static_cast<int>(syscall(SYS_openat, AT_FDCWD, (root() + "/script").c_str(), O_RDONLY));
  std::array<char, 4096> buffer{};
  for (ssize_t size = 0; (size = read(file, buffer.data(), buffer.size())) > 0;)
    content.append(buffer.data(), static_cast<size_t>(size));
  close(file);
  return content;
}

// Never destroyed: libraries still call in while the process exits.
const Script& script() {
  static const Script* const lines = [] {
    auto* parsed = new Script;
    Line words(1);
    for (const char letter : read_script()) {
      if (letter == ' ') words.emplace_back();
      if (letter != ' ' && letter != '\n') words.back() += letter;
      if (letter != '\n') continue;
      if (words.size() >= 2 && is_in_force(words))
        parsed->emplace(std::pair(words[0], words[1]), Line(words.begin() + 2, words.end()));
      words.assign(1, "");
    }
    return parsed;
  }();
  return *lines;
}

}  // namespace

const std::string& root() {
  static const auto* const folder = [] {
    const char* given = getenv("TESTBED_ROOT");
    return new std::string(given == nullptr ? "" : given);
  }();
  return *folder;
}

const Line* scripted(const std::string& verb, const std::string& subject) {
  const auto found = script().find({verb, subject});
  return found == script().end() ? nullptr : &found->second;
}

const std::vector<Gpu>& gpus() {
  static const auto* const all = [] {
    auto* parsed = new std::vector<Gpu>;
    while (const Line* line = scripted("gpu", std::to_string(parsed->size()))) {
      const auto number = [&](size_t i) { return static_cast<uint32_t>(std::stoul(line->at(i))); };
      parsed->push_back({number(0), number(1), number(2), number(3), number(4), number(5), std::stoull(line->at(6))});
    }
    return parsed;
  }();
  return *all;
}

Gpu gpu_with_id(uint32_t id) {
  for (const Gpu& gpu : gpus()) {
    if (gpu.id == id) return gpu;
  }
  return {};
}

}  // namespace bed
