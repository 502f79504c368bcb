#include "report/other_folders.h"

namespace rocmcheck {
namespace {

const Strings kOrdinaryPlaces = {"/usr", "/usr/*", "/lib*", "/opt", "/opt/rocm*", "/snap/*", "/proc*",           "/tmp",
                                 "/var", "/srv",   "/data", "/mnt", "/home",      "/...*",   "?:/Program Files*"};
const Strings kOrdinaryInHome = {
    "/.*",      "/*conda*/envs", "/*forge*/envs",     "/micromamba/envs",           "/AppData*",
    "/Desktop", "/Downloads",    "/OneDrive/Desktop", "/Desktop/ComfyUI*portable*", "/Downloads/ComfyUI*portable*"};

bool tells_nothing(const std::string& folder, const std::string& home) {
  if (!is_absolute(folder) || parent_of(folder) == folder || is_inside(home, folder) ||
      matches_any(kOrdinaryPlaces, folder))
    return true;
  return !home.empty() && is_inside(folder, home) && matches_any(kOrdinaryInHome, folder.substr(home.size()));
}

// Its project, and what links, editable installs and its own variables lead to from there.
Strings folders_of(const Application& other, const Environment& readers_variables) {
  const std::string& project = other.origin.project;
  Strings paths;
  if (const auto& python = other.software.python) paths = python->site_folders;
  if (const auto& ggml = other.software.stack.ggml) append(paths, ggml->searched);
  for (const auto& [name, value] : other.process.environment) {
    if (value_of(readers_variables, name) != value && name != "HOME") append(paths, tokens(value, ":"));
  }
  Strings folders = {project};
  for (const auto& path : paths) {
    if (!is_inside(path, project))
      folders.push_back(path.substr(0, std::min(path.rfind("/lib/python3"), path.rfind("/lib/ollama"))));
  }
  return folders;
}

bool goes_on_with_name(std::string_view rest) {
  // A full stop may also end the sentence.
  if (rest.starts_with('.')) rest.remove_prefix(1);
  return !rest.empty() &&
         (std::isalnum(static_cast<unsigned char>(rest.front())) != 0 || has_text("-_+", rest.substr(0, 1)));
}

}  // namespace

Strings folders_to_hide(const Record& record) {
  const std::vector<Application>& all = record.inspection.applications;
  const Process& reader = record.inspection.reader ? *record.inspection.reader : all.front().process;
  // The commands for the main application must still run.
  Strings of_main = {all.front().origin.path};
  if (const auto& torch = all.front().software.torch) of_main.push_back(torch->library_folder);
  Strings hidden;
  for (const Application& other : std::span(all).subspan(1)) {
    for (const auto& folder : folders_of(other, reader.environment)) {
      const std::string parent = parent_of(folder);
      const bool holds_main = std::ranges::any_of(of_main, [&](const auto& path) { return is_inside(path, parent); });
      if (!holds_main && !tells_nothing(parent, reader.home)) add_once(hidden, parent);
    }
  }
  std::ranges::sort(hidden, std::greater(), &std::string::size);
  return hidden;
}

std::string by_last_folder(std::string said, const Strings& folders) {
  for (const auto& folder : folders) {
    for (size_t at = said.find(folder); at != std::string::npos; at = said.find(folder, at + 1)) {
      if (!goes_on_with_name(std::string_view(said).substr(at + folder.size())))
        said.replace(at, folder.size(), kHiddenFolder);
    }
  }
  return said;
}

}  // namespace rocmcheck
