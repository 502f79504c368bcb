#include "probes/python.h"

#include <utility>

#include "base/lists.h"
#include "formats/elf_file.h"
#include "formats/pe_file.h"
#include "probes/apps/discovery.h"
#include "probes/lost_files.h"
#include "probes/text_files.h"
#include "probes/windows/python_layout.h"

namespace rocmcheck {
namespace {

// It answers with one frame on the channel, where what a wrapper prints cannot get in the way.
constexpr const char* kWhereIsTorch = R"(
import sys
sys.path[:] = [folder for folder in sys.path if folder]
import importlib.util, os
torch = importlib.util.find_spec("torch")
folders = ([os.path.dirname(os.path.dirname(torch.origin))] if torch and torch.origin else []) + sys.path
answer = os.fsencode("executable=" + sys.executable + "\npath=" + os.pathsep.join(folders))
with open(0, "wb") as channel:
    channel.write(len(answer).to_bytes(16, "little") + answer)
)";

Strings usual_interpreters(const Host& host, const Process& process) {
  if (host.windows() != nullptr) return usual_windows_interpreters(host, process);
  Strings found;
  // A service is judged by what it runs, and that may be no Python at all.
  if (process.pid && !file_name(process.executable).starts_with("python")) return found;
  if (process.pid && process.executable.starts_with('/')) found.push_back(process.executable);
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (const auto prefix = value_of(process.environment, variable)) found.push_back(path_in(*prefix, "bin/python"));
  }
  found.push_back(on_path(host, process.environment, "python3"));
  return filtered(found, [&](const std::string& path) { return !path.empty() && host.is_file(path); });
}

void add_site_folders(const Host& host, const std::string& prefix, const std::string& version, Strings& folders) {
  for (const auto& pattern :
       {text("lib/{}/site-packages", version), text("lib64/{}/site-packages", version),
        text("local/lib/{}/dist-packages", version), text("local/lib64/{}/site-packages", version),
        std::string("lib/python3/dist-packages")}) {
    for (const auto& found : host.glob_in(prefix, pattern)) {
      const std::string folder = host.real_path(found);
      if (contains(folders, folder)) continue;
      folders.push_back(folder);
      const auto is_path = [](const std::string& line) { return !line.empty() && !line.starts_with("import"); };
      for (const SourceLine& line : matching_lines(host, host.glob_in(folder, "*.pth"), is_path)) {
        add_once(folders, host.real_path(path_in(folder, line.content)));
      }
    }
  }
}

// Follows the rules of Python's site module, since starting an interpreter costs more than the whole passive level.
Python read_layout(const Host& host, const Process& process, const std::string& executable) {
  if (host.windows() != nullptr) return read_windows_layout(host, process, executable);
  const std::string real = host.real_path(executable);
  const std::string version = matches_glob("python3.*", file_name(real)) ? file_name(real) : "python3.*";
  const std::string base = parent_of(parent_of(real));
  const std::string beside = parent_of(parent_of(executable));
  const auto venv = host.read(path_in(beside, "pyvenv.cfg"));
  Python python{.executable = executable,
                .kind = host.is_folder(path_in(base, "conda-meta")) ? PythonKind::conda : PythonKind::system,
                .prefix = venv ? beside : base,
                .site_folders = tokens(value_or_empty(process.environment, "PYTHONPATH"), ":")};
  std::erase_if(python.site_folders, [](const std::string& folder) { return !folder.starts_with('/'); });
  if (venv) {
    python.kind = PythonKind::venv;
    add_site_folders(host, beside, version + "*", python.site_folders);
    if (lower(value_or_empty(parse_pairs(*venv, '='), "include-system-site-packages")) != "true") return python;
  }
  if (!process.home.empty() && value_or_empty(process.environment, "PYTHONNOUSERSITE").empty()) {
    add_site_folders(host, path_in(process.home, ".local"), version, python.site_folders);
  }
  add_site_folders(host, base, version, python.site_folders);
  return python;
}

// The file is plain assignments, some with type annotations.
std::optional<Torch> read_torch(const Host& host, const Python& python) {
  for (const auto& folder : python.site_folders) {
    const std::string path = path_in(folder, "torch/version.py");
    const auto content = host.read(path);
    if (!content) continue;
    Environment values;
    for (const auto& [left, value] : parse_pairs(*content, '=')) {
      if (value != "None") values[trim(split(left, ':').front())] = value;
    }
    Torch torch{.version = value_or_empty(values, "__version__"),
                .flavour = values.contains("cuda") ? Flavour::cuda : Flavour::cpu,
                .library_folder = host.real_path(path_in(folder, "torch/lib")),
                .described_by = path};
    if (!values.contains("hip")) return torch;
    torch.flavour = Flavour::rocm;
    torch.hip = Version::parse(values["hip"]);
    torch.lost_files = recorded_but_gone(
        host, folder, "torch", {"torch/__init__.py", host.windows() != nullptr ? "torch/_C.*pyd" : "torch/_C.*so"});
    torch.rocm = Version::parse(value_or_empty(values, "rocm"));
    if (!torch.rocm) torch.rocm = rocm_in_local_version(torch.version);
    // HIP's third number is a build, not a patch level.
    if (torch.hip && !torch.rocm) torch.rocm = torch.hip->series();
    return torch;
  }
  return std::nullopt;
}

void find_amd_smi(const Host& host, Python& python) {
  for (const auto& folder : python.site_folders) {
    for (const char* pattern : {"_rocm_sdk_core/lib/libamd_smi.so*", "amdsmi/libamd_smi.so*"}) {
      for (const auto& library : host.glob_in(folder, pattern))
        add_once(python.amd_smi_libraries, host.real_path(library));
    }
  }
}

bool is_native_program(const Host& host, const std::string& path) {
  const auto source = host.open(path);
  return source && (Bytes(*source).starts_with(kElfMagic) || is_pe_file(Bytes(*source)));
}

Result<PythonChoice> inspect(const Host& host, const Process& process, const std::string& executable,
                             const RunProgram& run, bool must_have_torch) {
  Python python = read_layout(host, process, executable);
  if (is_absolute(python.interpreter) && !host.is_file(python.interpreter)) {
    return failure("{} was made with {}, which is gone. Install that Python again, or make the environment anew",
                   python.prefix, python.interpreter);
  }
  auto torch = read_torch(host, python);
  // Files cannot tell where a wrapper script such as pyenv's leads, nor where an editable install lies.
  const auto is_editable = [&](const std::string& folder) {
    return !host.glob_in(folder, "__editable__*torch*").empty();
  };
  const bool must_ask = !is_native_program(host, executable) ||
                        !lower(file_name(host.real_path(executable))).starts_with("python") ||
                        (!torch && (must_have_torch || std::ranges::any_of(python.site_folders, is_editable)));
  if (must_ask && run) {
    Strings question = python_command(executable);
    append(question, {"-c", kWhereIsTorch});
    const auto output = run(question);
    if (!output) return failure(output.error());
    const Environment answers = parse_pairs(*output, '=');
    if (!answers.contains("path")) return failure("{} is not a Python interpreter", executable);
    const bool is_on_windows = host.windows() != nullptr;
    const std::string real = value_or_empty(answers, "executable");
    python = read_layout(host, process, is_on_windows ? with_forward_slashes(real) : real);
    if (python.interpreter.empty()) python.interpreter = python.executable;
    python.executable = executable;
    python.site_folders = is_on_windows ? windows_path_list(answers.at("path")) : tokens(answers.at("path"), ":");
    torch = read_torch(host, python);
  }
  if (must_have_torch && !torch) return failure("{} has no PyTorch", executable);
  find_amd_smi(host, python);
  return PythonChoice{python, torch};
}

// A folder is an environment, or a project that has one.
std::string interpreter_meant_by(const Host& host, const Process& process, const std::string& asked_for) {
  if (!has_text(asked_for, "/")) return on_path(host, process.environment, asked_for);
  if (host.windows() != nullptr && host.is_file(asked_for + ".exe")) return asked_for + ".exe";
  if (!host.is_folder(asked_for)) return asked_for;
  const Strings found = environments_named_by(host, host.real_path(asked_for));
  const auto* with_torch = first_where(found, [&](const std::string& one) { return has_traces_of_torch(host, one); });
  if (found.empty()) return {};
  return interpreter_of(host, with_torch != nullptr ? *with_torch : found.front());
}

}  // namespace

PythonChoice python_of_site(const Host& host, const std::string& site) {
  const std::string prefix = parent_of(parent_of(parent_of(site)));
  Python python{.executable = path_in(prefix, "bin/python3"),
                .kind = PythonKind::venv,
                .prefix = prefix,
                .site_folders = {site},
                .is_off_path = true};
  find_amd_smi(host, python);
  return {python, read_torch(host, python)};
}

Result<PythonChoice> find_python(const Host& host, const Process& process, const std::string& asked_for,
                                 const RunProgram& run) {
  if (!asked_for.empty()) {
    const std::string executable = interpreter_meant_by(host, process, asked_for);
    if (executable.empty() || !host.is_file(executable))
      return failure("--python {}: {}", asked_for,
                     host.is_folder(asked_for) ? "that folder holds no environment" : "no such program");
    return inspect(host, process, executable, run, true).map_error([](const Error& error) {
      return Error{"--python: " + error.message};
    });
  }
  PythonChoice first;
  for (const auto& executable : usual_interpreters(host, process)) {
    auto choice = inspect(host, process, executable, run, false);
    if (choice && choice->torch) return choice;
    if (choice && !first.python) first.python = choice->python;
    if (!choice) first.error = choice.error().message;
  }
  return first;
}

}  // namespace rocmcheck
