#include "probes/windows/python_layout.h"

#include "probes/apps/discovery.h"
#include "probes/text_files.h"

namespace rocmcheck {
namespace {

std::string path_from(const Host& host, const std::string& folder, const std::string& line) {
  return host.real_path(path_in(folder, with_forward_slashes(trim(line))));
}

void add_site_folder(const Host& host, const std::string& site, Strings& folders) {
  if (!host.is_folder(site)) return;
  add_once(folders, host.real_path(site));
  const auto is_path = [](const std::string& line) { return !line.empty() && !line.starts_with("import"); };
  for (const SourceLine& line : matching_lines(host, host.glob_in(site, "*.pth"), is_path))
    add_once(folders, path_from(host, site, line.content));
}

// An embedded Python takes its path from that file alone, and ignores PYTHONPATH and the user's packages.
Strings folders_of_embedded(const Host& host, const std::string& file) {
  Strings folders;
  const auto is_filled = [](const std::string& line) { return !line.empty(); };
  const std::vector<SourceLine> entries = matching_lines(host, {file}, is_filled);
  for (const SourceLine& entry : entries) {
    const std::string folder = entry.content == "import site" ? "" : path_from(host, parent_of(file), entry.content);
    // The others hold the standard library and the application itself.
    if (folder.ends_with("-packages") || host.is_folder(path_in(folder, "torch"))) add_once(folders, folder);
  }
  if (first_with(entries, &SourceLine::content, "import site") != nullptr)
    add_site_folder(host, path_in(parent_of(file), "Lib/site-packages"), folders);
  return folders;
}

// python312.dll belongs with %APPDATA%\Python\Python312.
void add_users_site(const Host& host, const Process& process, const std::string& base, Strings& folders) {
  if (!value_or_empty(process.environment, "PYTHONNOUSERSITE").empty()) return;
  for (const auto& data : windows_path_list(value_or_empty(process.environment, "APPDATA"))) {
    for (const auto& dll : host.glob_in(base, "python3?*.dll"))
      add_site_folder(host, text("{}/Python/{}/site-packages", data, split(file_name(dll), '.').front()), folders);
  }
}

}  // namespace

Strings usual_windows_interpreters(const Host& host, const Process& process) {
  Strings found;
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    for (const auto& prefix : windows_path_list(value_or_empty(process.environment, variable)))
      found.push_back(interpreter_of(host, prefix));
  }
  // Windows has a python.exe of its own, which only offers the Store's until that is installed beside it.
  const std::string first = on_path(host, process.environment, "python");
  const bool is_offer = lower(parent_of(first)).ends_with("/windowsapps") &&
                        host.glob_in(parent_of(first), "PythonSoftwareFoundation.*").empty();
  if (!first.empty() && !is_offer) found.push_back(first);
  return filtered(found, [&](const std::string& path) { return host.is_file(path); });
}

Python read_windows_layout(const Host& host, const Process& process, const std::string& executable) {
  const std::string folder = host.real_path(parent_of(executable));
  Python python{.executable = executable, .prefix = folder};
  if (host.is_folder(path_in(folder, "conda-meta"))) python.kind = PythonKind::conda;
  if (const Strings files = host.glob_in(folder, "python*._pth"); !files.empty()) {
    python.site_folders = folders_of_embedded(host, files.front());
    return python;
  }

  python.site_folders = windows_path_list(value_or_empty(process.environment, "PYTHONPATH"));
  std::string base = folder;
  if (const auto file = host.read(path_in(parent_of(folder), "pyvenv.cfg"))) {
    const Environment settings = parse_pairs(*file, '=');
    python.kind = PythonKind::venv;
    python.prefix = parent_of(folder);
    // A venv's python.exe only starts that one.
    base = with_forward_slashes(value_or_empty(settings, "home"));
    python.interpreter = path_in(base, "python.exe");
    add_site_folder(host, path_in(python.prefix, "Lib/site-packages"), python.site_folders);
    if (lower(value_or_empty(settings, "include-system-site-packages")) != "true") return python;
  }
  add_users_site(host, process, base, python.site_folders);
  add_site_folder(host, path_in(base, "Lib/site-packages"), python.site_folders);
  return python;
}

}  // namespace rocmcheck
