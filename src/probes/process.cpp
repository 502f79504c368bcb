#include "base/lists.h"
#include "model/gpu_variables.h"
#include "probes/apps/service.h"
#include "probes/machine.h"
#include "probes/text_files.h"
#include "probes/windows/machine.h"

namespace rocmcheck {
namespace {

const Strings kContextVariables = {
    "PATH",    "HOME",      "SHELL",        "VIRTUAL_ENV", "CONDA_PREFIX",   "PYTHONPATH",       "PYTHONNOUSERSITE",
    "APPDATA", "SUDO_USER", "SLURM_JOB_ID", "PBS_JOBID",   "DOCKER_CONTEXT", "BNB_ROCM_VERSION", "LLAMA_ARG_DEVICE"};
const Strings kSecrets = {"*TOKEN*", "*SECRET*", "*PASS*", "*KEY*", "*AUTH*", "*CREDENTIAL*"};
// Their values say nothing of use, and may name a private network.
const Strings kMarkers = {"KUBERNETES_SERVICE_HOST", "APPTAINER_CONTAINER", "SINGULARITY_CONTAINER"};

Environment relevant_variables(const Environment& environment) {
  Environment kept;
  for (const auto& [name, value] : environment) {
    if (bears_on_rocm(name)) kept[name] = value;
    if (contains(kMarkers, name)) kept[name] = "set";
  }
  return kept;
}

std::vector<uint32_t> numbers_in(const std::string& list) {
  return mapped(tokens(list), [](const std::string& digits) { return parse_number<uint32_t>(digits).value_or(0); });
}

void read_identity(const Host& host, const std::string& folder, Process& process) {
  constexpr uint64_t kDacOverride = 2;
  const Environment status = parse_pairs(host.read_text(folder + "/status"), ':');
  const auto uids = numbers_in(value_or_empty(status, "Uid"));
  const auto gids = numbers_in(value_or_empty(status, "Gid"));
  if (uids.empty() || gids.empty()) return;
  process.uid = uids.back();  // The last is the one that file access uses.
  process.gid = gids.back();
  process.groups = numbers_in(value_or_empty(status, "Groups"));
  add_once(process.groups, process.gid);
  const auto capabilities = parse_number<uint64_t>(value_or_empty(status, "CapEff"), 16);
  process.overrides_permissions = capabilities ? (*capabilities & kDacOverride) != 0 : process.uid == 0;
  for (const auto& row : host.read_table("/etc/passwd")) {
    constexpr size_t kHomeColumn = 5;
    if (row.size() <= kHomeColumn || parse_number<uint32_t>(row[2]) != process.uid) continue;
    process.user = row[0];
    if (process.home.empty()) process.home = row[kHomeColumn];
    process.groups_after_login = host.groups_of(process.user);
    break;
  }
}

bool has_terminal(const Host& host, const std::string& folder) {
  constexpr size_t kTerminalColumn = 4;  // After the program's name, which may hold anything.
  const std::string stat = host.read_text(folder + "/stat");
  const Strings columns = tokens(stat.substr(stat.rfind(')') + 1));
  return columns.size() > kTerminalColumn && columns[kTerminalColumn] != "0";
}

// What a person starts from a terminal, a desktop's menu or a crontab lies in a service too, but is not that service.
void read_unit(const Host& host, const std::string& folder, Process& process) {
  const Strings hosts_of_others = {"user@*", "app-*", "dbus*", "cron*", "atd.service", "ssh*"};
  if (has_terminal(host, folder)) return;
  for (const auto& line : lines(host.read_text(folder + "/cgroup"))) {
    if (!line.ends_with(".service") || matches_any(hosts_of_others, file_name(line))) continue;
    process.unit = file_name(line);
    process.is_user_unit = has_text(line, "/user@");
  }
}

void read_program(const Host& host, const std::string& folder, const std::string& command, Process& process) {
  // The command line keeps the venv's link to the interpreter, which /proc/N/exe resolves away.
  process.executable = command.starts_with('/') ? command : host.read_link(folder + "/exe").value_or(command);
  for (const auto& line : lines(host.read_text(folder + "/maps"))) {
    const std::string path = line.substr(std::min(line.find('/'), line.size()));
    if (matches_any(
            {"libamdhip64.so*", "libhsa-runtime64.so*", "librocblas.so*", "libtorch_hip.so*", "libggml-hip.so*"},
            file_name(path))) {
      add_once(process.loaded_libraries, path);
    }
  }
  const auto theirs = host.read_link(folder + "/ns/mnt");
  const bool in_container = host.exists(folder + "/root/.dockerenv") ||
                            host.exists(folder + "/root/run/.containerenv") ||
                            process.environment.contains("KUBERNETES_SERVICE_HOST");
  if (theirs && in_container && *theirs != host.read_link("/proc/self/ns/mnt").value_or(""))
    process.root = folder + "/root";
}

// Those that a line such as `. ~/.gpu` or `[ -f x ] && source "$HOME/x"` names outright.
Strings sourced_files(const Host& host, const Strings& files, const std::string& home) {
  Strings found;
  for (const SourceLine& line : matching_lines(host, files, [](const auto& words) { return has_text(words, "/"); })) {
    const Strings words = tokens(line.content.substr(0, line.content.find(" #")), " \t\"';");
    for (size_t i = 1; i < words.size(); ++i) {
      if (words[i - 1] != "." && words[i - 1] != "source") continue;
      std::string path = words[i];
      for (const std::string_view start : {"~/", "$HOME/", "${HOME}/"}) {
        if (path.starts_with(start)) path = path_in(home, path.substr(start.size()));
      }
      if (path.starts_with('/') && !contains(files, path) && host.is_file(path)) add_once(found, path);
    }
  }
  return found;
}

Strings startup_files(const Host& host, const Process& process) {
  Strings files = glob_all(host, {"/etc/environment", "/etc/environment.d/*.conf", "/etc/profile",
                                  "/etc/profile.d/*.sh", "/etc/bash.bashrc"});
  const auto add = [&](const std::string& folder, const Strings& patterns) {
    for (const auto& pattern : patterns) append(files, folder.empty() ? Strings{} : host.glob_in(folder, pattern));
  };
  add(process.home,
      {".profile", ".bash_profile", ".bash_login", ".bashrc", ".zshenv", ".zprofile", ".zshrc", ".zlogin", ".xprofile",
       ".pam_environment", ".config/fish/config.fish", ".config/fish/conf.d/*.fish", ".config/environment.d/*.conf"});
  append(files, sourced_files(host, files, process.home));
  add(value_or_empty(process.environment, "VIRTUAL_ENV"), {"bin/activate"});
  add(value_or_empty(process.environment, "CONDA_PREFIX"), {"etc/conda/activate.d/*.sh"});
  if (!process.unit.empty()) {
    files.clear();
    for (const auto& folder : unit_folders(process.is_user_unit, process.home))
      add(folder, {process.unit, process.unit + ".d/*.conf"});
  }
  return files;
}

bool is_traced(const std::string& variable) { return is_gpu_setting(variable) || steers_loader(variable); }

}  // namespace

Strings command_line_of(const Host& host, int pid) {
  return split(host.read(text("/proc/{}/cmdline", pid)).value_or(""), '\0');
}

// Only the place is kept, with the variable's name: the rest of such a line may set a secret.
void find_assignments(const Host& host, const Strings& files, Process& process) {
  for (const auto& [name, value] : process.environment) {
    if (!is_traced(name)) continue;
    const auto sets_it = [&name = name](const std::string& line) {
      if (!has_text(line, name) || line.starts_with("unset") || line.starts_with("UnsetEnvironment")) return false;
      return contains(tokens(line.substr(0, line.find(" #")), " \t=\"';"), name);
    };
    for (SourceLine& line : matching_lines(host, files, sets_it)) {
      line.content = "sets " + name;
      process.assignments[name].push_back(line);
    }
  }
}

bool bears_on_rocm(const std::string& variable) {
  return (is_gpu_setting(variable) || steers_loader(variable) || contains(kContextVariables, variable)) &&
         !matches_any(kSecrets, variable);
}

Result<Process> probe_process(const Host& host, std::optional<int> pid,
                              const std::optional<Environment>& own_environment) {
  if (host.windows() != nullptr) {
    if (pid)
      return failure("--pid: Windows does not tell the variables of another process. Name its program with --app.");
    return probe_windows_process(host, own_environment.value_or(Environment{}));
  }
  const std::string folder = pid ? text("/proc/{}", *pid) : "/proc/self";
  Environment whole;
  if (own_environment && !pid) {
    whole = *own_environment;
  } else if (const auto raw = host.read(folder + "/environ")) {
    whole = parse_assignments(split(*raw, '\0'));
  } else if (pid) {
    if (raw.error().is_not_found()) return failure("--pid {}: there is no such process", *pid);
    return failure("--pid {}: cannot read {}. Run rocmcheck as that process's user, or as root.", *pid,
                   raw.error().message);
  }
  Process process{.pid = pid, .environment = relevant_variables(whole)};
  for (const char* variable : {"USER", "LOGNAME"}) {
    if (const auto name = value_of(whole, variable)) add_once(process.login_names, *name);
  }
  process.home = value_or_empty(process.environment, "HOME");
  read_identity(host, folder, process);
  if (pid) {
    read_unit(host, folder, process);
    read_program(host, folder, command_line_of(host, *pid).front(), process);
  }
  if (std::ranges::any_of(process.environment, [](const auto& entry) { return is_traced(entry.first); }))
    find_assignments(host, startup_files(host, process), process);
  return process;
}

}  // namespace rocmcheck
