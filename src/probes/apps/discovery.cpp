#include "probes/apps/discovery.h"

#include "base/lists.h"
#include "catalog/applications.h"
#include "formats/shell_script.h"
#include "model/library_names.h"
#include "probes/apps/ggml.h"
#include "probes/apps/service.h"
#include "probes/loader.h"
#include "probes/machine.h"

namespace rocmcheck {
namespace {

Candidate of_environment(const Host& host, const Process& reader, const std::string& folder) {
  Candidate found{origin_of_environment(folder, reader.home), interpreter_of(host, folder), reader};
  // Those of the active environment are not this one's.
  found.process.environment.erase("VIRTUAL_ENV");
  found.process.environment.erase("CONDA_PREFIX");
  return found;
}

// The folder that was unpacked or cloned, for a program in its bin or build/bin.
std::string project_of_program(const std::string& program) {
  std::string folder = parent_of(program);
  if (file_name(folder) == "bin") folder = parent_of(folder);
  return file_name(folder).starts_with("build") ? parent_of(folder) : folder;
}

Candidate of_program(const ProgramLayout& layout, const Process& process, const std::string& path) {
  const std::string project = layout.kind == AppKind::lm_studio ? path : project_of_program(path);
  return {{layout.kind, layout.name, path, project}, path, process};
}

std::vector<int> process_numbers(const Host& host, const std::string& folder) {
  std::vector<int> numbers;
  for (const auto& name : host.list(folder).value_or(Strings{})) {
    if (const auto number = parse_number<int>(name)) numbers.push_back(*number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

// Clients such as `ollama run` compute nothing, and runners get their variables from the server.
bool is_server(const Host& host, const ProgramLayout& layout, int pid) {
  const Strings words = command_line_of(host, pid);
  if (layout.kind == AppKind::ollama) return contains(words, "serve");
  return !has_text(words.front(), "/lib/ollama/");
}

// Anyone may read which container or service a process is in, but not its variables.
std::optional<Candidate> of_closed_process(const Host& host, const ProgramLayout& layout, const Process& reader,
                                           int pid) {
  const std::string group = host.read_text(text("/proc/{}/cgroup", pid));
  if (std::ranges::any_of(layout.units, [&](const std::string& unit) { return group.ends_with(unit); }))
    return std::nullopt;
  const bool is_contained = matches_any({"*docker*", "*libpod*", "*kubepods*"}, group);
  Candidate found = of_program(layout, reader, text("/proc/{}/exe", pid));
  found.process = {.pid = pid};
  found.origin.error = text("Process {} runs {}, which this user cannot look into", pid,
                            is_contained ? "in a container" : "as another user");
  return found;
}

std::vector<Candidate> running_candidates(const Host& host, const Process& reader) {
  std::vector<Candidate> found;
  if (host.windows() != nullptr) return found;
  const std::vector<int> on_gpu = process_numbers(host, "/sys/class/kfd/kfd/proc");
  for (const int pid : process_numbers(host, "/proc")) {
    const ProgramLayout* layout = layout_of_program(host.read_text(text("/proc/{}/comm", pid)));
    if (layout != nullptr ? !is_server(host, *layout, pid) : !contains(on_gpu, pid)) continue;
    if (const auto process = probe_process(host, pid, std::nullopt)) {
      found.push_back(candidate_of_process(host, *process));
    } else if (layout != nullptr) {
      if (const auto closed = of_closed_process(host, *layout, reader, pid)) found.push_back(*closed);
    }
  }
  return found;
}

bool loads_ggml(const Host& host, const Process& reader, const std::string& program) {
  if (!host.is_file(program)) return false;
  return !loaded_copy(linked_by(host, reader.environment, program), "libggml-base").empty();
}

std::vector<Candidate> installed_candidates(const Host& host, const Surroundings& around, const Process& reader,
                                            const ProgramLayout& layout) {
  Strings paths;
  if (layout.kind == AppKind::lm_studio)
    paths.push_back(with_forward_slashes(host.read_text(path_in(reader.home, ".lmstudio-home-pointer"))));
  for (const auto& place : layout.places) append(paths, expand_place(host, around, place));
  for (const auto& name : layout.programs) paths.push_back(on_path(host, around.variables, name));
  for (const auto& name : layout.shared_names) {
    const std::string path = on_path(host, around.variables, name);
    if (loads_ggml(host, reader, path)) paths.push_back(path);
  }
  // A snap's command only leads to the snap.
  std::erase_if(paths, [&](const auto& path) { return !host.exists(path) || is_inside(path, "/snap/bin"); });
  std::vector<Candidate> found;
  for (const auto& unit : host.windows() != nullptr ? Strings{} : layout.units) {
    const auto service = find_service(host, reader.home, unit);
    if (!service) continue;
    const bool is_named = contains(layout.programs, file_name(service->program));
    if (is_named || !paths.empty())
      found.push_back(
          of_program(layout, process_of_service(host, *service, reader), is_named ? service->program : paths.front()));
  }
  for (const auto& path : paths) found.push_back(of_program(layout, reader, path));
  return found;
}

std::vector<Candidate> candidates_in(const Host& host, const Process& reader, const std::string& folder) {
  std::vector<Candidate> found;
  for (const auto& environment : environments_in(host, folder)) {
    if (has_traces_of_torch(host, environment)) found.push_back(of_environment(host, reader, environment));
  }
  for (const ProgramLayout& layout : application_layouts().program) {
    for (const auto& place : layout.in_projects) {
      const std::string path = path_in(folder, program_file(host, place));
      if (host.is_file(path)) found.push_back(of_program(layout, reader, path));
    }
  }
  return found;
}

// A script in an environment, such as bin/vllm, names its interpreter in its first line.
std::string interpreter_named_in(const Host& host, const Surroundings& around, const std::string& script) {
  // There it is a small program in Scripts.
  if (host.windows() != nullptr)
    return lower(file_name(parent_of(script))) == "scripts" ? interpreter_of(host, parent_of(parent_of(script))) : "";

  const auto source = host.open(script);
  if (!source) return {};
  // Of a program in an image, only the very start is kept.
  if (!Bytes(*source).starts_with("#!")) return {};
  const std::string head = Bytes(*source).peek(0, kLongestScriptLine);
  const Strings words = tokens(head.substr(0, head.find('\n')), "#! \r");
  if (words.empty()) return {};
  if (file_name(words.front()) == "env") return on_path(host, around.variables, words.back());
  // Where the path is too long for that line, installers write one for sh.
  return is_python(words.front()) ? words.front() : path_in(parent_of(script), "python");
}

std::optional<Candidate> of_file(const Host& host, const Surroundings& around, const Process& reader,
                                 const std::string& path) {
  const std::string name =
      host.windows() != nullptr ? replace_all(lower(file_name(path)), ".exe", "") : file_name(path);
  if (const ProgramLayout* layout = layout_of_program(name)) return of_program(*layout, reader, path);
  const ProgramLayout& llama = *layout_of(AppKind::llama_cpp);
  if (name.starts_with("llama-") || (contains(llama.shared_names, name) && loads_ggml(host, reader, path)))
    return of_program(llama, reader, path);
  const std::string python = is_python(path) ? path : interpreter_named_in(host, around, path);
  if (!is_python(python) || !host.is_file(python)) return std::nullopt;
  const bool lies_at_top = host.windows() != nullptr && is_environment(host, parent_of(python));
  Candidate found = of_environment(host, reader, lies_at_top ? parent_of(python) : parent_of(parent_of(python)));
  found.program = python;
  return found;
}

// Without case, spaces or punctuation, so that "lmstudio" is "LM Studio".
std::string plain_name(const std::string& name) { return join(tokens(lower(name), " ._-"), ""); }

Result<Candidate> at_path(const Host& host, const Surroundings& around, const Process& reader,
                          const std::string& path) {
  // It may be a service's program, or be running.
  for (const Candidate& known : find_candidates(host, around, reader)) {
    if (known.origin.is_on_ggml() && host.real_path(known.origin.path) == host.real_path(path)) return known;
  }
  if (!host.is_folder(path)) {
    if (const auto found = of_file(host, around, reader, path)) return *found;
    return failure("it is no Python, Ollama or llama.cpp");
  }
  if (const auto found = candidates_in(host, reader, path); !found.empty()) return found.front();
  if (host.is_folder(path_in(path, "extensions/backends")))
    return of_program(*layout_of(AppKind::lm_studio), reader, path);
  if (const Strings bare = environments_named_by(host, path); !bare.empty())
    return of_environment(host, reader, bare.front());
  return failure("that folder holds no Python environment, and no llama.cpp");
}

}  // namespace

bool is_python(const std::string& program) {
  return matches_any({"python", "python3*", "python.exe"}, lower(file_name(program)));
}

std::string environment_run_by(const Strings& command, const Environment& variables) {
  const std::string manager = file_name(command.front());
  if (manager == "uv") return value_of(variables, "UV_PROJECT_ENVIRONMENT").value_or(".venv");
  if (manager == "poetry") return ".venv";
  const std::string option = "--environment=";
  for (size_t i = 2; i + 1 < command.size() && command[i].starts_with('-'); ++i) {
    if (command[i] == "-e" || command[i] == "--environment") return ".pixi/envs/" + command[i + 1];
    if (command[i].starts_with(option)) return ".pixi/envs/" + command[i].substr(option.size());
  }
  return ".pixi/envs/default";
}

Origin origin_of_environment(const std::string& folder, const std::string& home) {
  std::string project = project_of(folder);
  if (project == home) project = folder;
  const bool is_systems = folder == "/usr" || folder == "/usr/local";
  return {AppKind::python, is_systems ? "python3" : file_name(project), folder, project};
}

std::string interpreter_of(const Host& host, const std::string& environment) {
  if (host.windows() != nullptr)
    return path_in(environment, host.exists(path_in(environment, "pyvenv.cfg")) ? "Scripts/python.exe" : "python.exe");
  const std::string plain = path_in(environment, "bin/python");
  return host.is_file(plain) || !host.is_file(plain + "3") ? plain : plain + "3";
}

bool has_traces_of_torch(const Host& host, const std::string& environment) {
  if (!host.list(environment) || (host.exists(path_in(environment, "lib")) && !host.list(path_in(environment, "lib"))))
    return true;
  const char* sites = host.windows() != nullptr ? "Lib/site-packages" : "lib/python3*/site-packages";
  return std::ranges::any_of(host.glob_in(environment, sites), [&](const std::string& site) {
    const auto names = host.list(site);
    return !names || std::ranges::any_of(*names, [](const std::string& name) {
      return name == "torch" || matches_glob("torch-*.dist-info", name);
    });
  });
}

Candidate candidate_of_process(const Host& host, const Process& process) {
  const std::string& program = process.executable;
  // Ollama's runner is a llama-server in its folder of libraries.
  if (const size_t at = program.find("/lib/ollama/"); at != std::string::npos)
    return of_program(*layout_of(AppKind::ollama), process, program.substr(0, at) + "/bin/ollama");
  if (const ProgramLayout* layout = layout_of_program(file_name(program))) return of_program(*layout, process, program);
  const auto loaded = [&](const char* family) {
    const std::string* path = first_with(process.loaded_libraries, library_family, family);
    return path == nullptr ? "" : *path;
  };
  if (const std::string hip = loaded("libggml-hip"); !hip.empty()) {
    const size_t engines = hip.find("/extensions/backends/");
    if (engines != std::string::npos)
      return of_program(*layout_of(AppKind::lm_studio), process, hip.substr(0, engines));
    return of_program(*layout_of(AppKind::llama_cpp), process, program);
  }
  const std::string torch = loaded("libtorch_hip");
  const std::string prefix = torch.substr(0, torch.rfind("/lib/python3"));
  if (!prefix.empty() && is_environment(host, process.root + prefix))
    return {origin_of_environment(prefix, process.home), interpreter_of(host, prefix), process};
  if (is_python(program)) return {.process = process};
  return {{AppKind::program, file_name(program), program, parent_of(program)}, "", process};
}

std::vector<Candidate> find_candidates(const Host& host, const Surroundings& around, const Process& reader) {
  std::vector<Candidate> found = running_candidates(host, reader);
  for (const auto& folder : likely_folders(host, around)) append(found, candidates_in(host, reader, folder));
  for (const ProgramLayout& layout : application_layouts().program)
    append(found, installed_candidates(host, around, reader, layout));
  Strings seen;
  std::erase_if(found, [&](const Candidate& one) {
    // llama-cli and llama-server share their libraries.
    const std::string real = one.process.root + host.real_path(one.origin.path);
    const std::string key = one.origin.kind == AppKind::llama_cpp ? parent_of(real) : real;
    const bool is_repeated = !one.origin.path.empty() && contains(seen, key);
    seen.push_back(key);
    return is_repeated;
  });
  return found;
}

Result<Candidate> candidate_named(const Host& host, const Surroundings& around, const Process& reader,
                                  const std::string& wanted) {
  const std::string path = path_in(around.working_folder, wanted);
  const auto from_path = [&] {
    return at_path(host, around, reader, host.is_folder(path) ? host.real_path(path) : path);
  };
  if (has_text(wanted, "/") || wanted == ".")
    return host.exists(path) ? from_path() : failure("there is no such file or folder");
  const auto all = find_candidates(host, around, reader);
  const auto named =
      filtered(all, [&](const Candidate& one) { return plain_name(one.origin.name) == plain_name(wanted); });
  const auto path_of = [](const Candidate& one) { return one.origin.path; };
  // Of several copies of a program, the one that runs or is a service comes first.
  if (named.size() == 1 || (!named.empty() && !named.front().process.is_readers())) return named.front();
  if (!named.empty()) return failure("several have that name. Give one's path: {}", join(mapped(named, path_of)));
  if (host.exists(path)) return from_path();
  if (const std::string program = on_path(host, around.variables, wanted); !program.empty())
    return at_path(host, around, reader, program);
  const Strings names = mapped(all, [](const Candidate& one) { return one.origin.name; });
  return failure("no application of that name was found.{}", names.empty() ? "" : " There are: " + join(names));
}

std::optional<Candidate> candidate_of_command(const Host& host, const Surroundings& around, const Process& reader,
                                              const Strings& command) {
  const std::string& first = command.front();
  if (command.size() > 1 && command[1] == "run" && matches_any({"uv", "poetry", "pixi"}, file_name(first))) {
    const std::string folder = path_in(around.working_folder, environment_run_by(command, around.variables));
    if (!is_environment(host, folder)) return std::nullopt;
    return of_environment(host, reader, folder);
  }
  const std::string path = has_text(first, "/") ? path_in(around.working_folder, program_file(host, first))
                                                : on_path(host, around.variables, first);
  return of_file(host, around, reader, replace_all(path, "/./", "/"));
}

}  // namespace rocmcheck
