#include "probes/container/wrappers.h"

#include "base/lists.h"
#include "base/paths.h"
#include "formats/shell_script.h"
#include "probes/apps/discovery.h"
#include "probes/apps/places.h"
#include "probes/apps/start_variables.h"
#include "probes/container/user.h"

namespace rocmcheck {
namespace {

struct Invocation {
  std::vector<std::pair<std::string, std::string>> options;
  Strings rest;

  std::optional<std::string> option(const Strings& names) const {
    const auto* found = first_where(options, [&](const auto& one) { return contains(names, one.first); });
    if (found == nullptr) return std::nullopt;
    return found->second;
  }
};

// Reads from word `first` up to the first that is no option.
Invocation read_invocation(const Strings& command, size_t first, const Strings& with_values) {
  Invocation read;
  size_t at = first;
  while (at < command.size() && command[at].starts_with('-')) {
    const std::string& word = command[at++];
    if (word == "--") break;
    if (const size_t sign = word.find('='); sign != std::string::npos) {
      read.options.emplace_back(word.substr(0, sign), word.substr(sign + 1));
    } else if (contains(with_values, word) && at < command.size()) {
      read.options.emplace_back(word, command[at++]);
    } else {
      read.options.emplace_back(word, "");
    }
  }
  read.rest.assign(command.begin() + static_cast<std::ptrdiff_t>(std::min(at, command.size())), command.end());
  return read;
}

void put_first_on_path(const std::string& prefix, Environment& variables) {
  variables["PATH"] = text("{}/bin:{}", prefix, value_or_empty(variables, "PATH"));
  variables.erase("VIRTUAL_ENV");
  variables.erase("CONDA_PREFIX");
}

Strings through_env(const Strings& command, Starting& state) {
  Invocation env = read_invocation(command, 1, {"-u", "--unset", "-C", "--chdir"});
  Environment& variables = state.process.environment;
  if (env.option({"-", "-i", "--ignore-environment"})) variables.clear();
  for (const auto& [option, value] : env.options) {
    if (option == "-u" || option == "--unset") variables.erase(value);
    if (option == "-C" || option == "--chdir") state.folder = path_in(state.folder, value);
  }
  while (!env.rest.empty() && !assigned_name(env.rest.front()).empty()) {
    const std::string name = assigned_name(env.rest.front());
    variables[name] = env.rest.front().substr(name.size() + 1);
    state.process.assignments[name] = {{"The container's command", 0, "sets " + name}};
    env.rest.erase(env.rest.begin());
  }
  return env.rest;
}

std::optional<Strings> through_conda(const Host& host, const Strings& command, Starting& state) {
  const Invocation run =
      read_invocation(command, 2, {"-n", "--name", "-p", "--prefix", "--cwd", "-r", "--root-prefix"});
  if (!activate_conda(host, run.option({"-n", "--name", "-p", "--prefix"}).value_or("base"), state))
    return std::nullopt;
  return run.rest;
}

// They look for the project in the working folder, and then in those above it.
std::optional<Strings> through_project_manager(const Host& host, const Strings& command, Starting& state) {
  Invocation run = read_invocation(command, 2,
                                   {"--project", "--directory", "--with", "--extra", "--group", "--python", "-p",
                                    "--package", "--env-file", "-e", "--environment", "--manifest-path"});
  Environment& variables = state.process.environment;
  const std::string place = environment_run_by(command, variables);
  std::string folder = host.real_path(path_in(state.folder, run.option({"--project", "--directory"}).value_or(".")));
  while (!is_environment(host, path_in(folder, place)) && parent_of(folder) != folder) folder = parent_of(folder);
  if (is_environment(host, path_in(folder, place)) && !run.option({"--active"})) {
    activate_venv(path_in(folder, place), state);
  } else if (const auto active = value_of(variables, "VIRTUAL_ENV")) {
    activate_venv(*active, state);
  } else {
    return std::nullopt;
  }
  if (!run.rest.empty() && (run.rest.front().ends_with(".py") || run.option({"-m", "--module"})))
    run.rest.insert(run.rest.begin(), "python");
  return run.rest;
}

Strings conda_roots(const Host& host, const Starting& state) {
  const Environment& variables = state.process.environment;
  Strings roots = {value_or_empty(variables, "MAMBA_ROOT_PREFIX")};
  for (const char* program : {"conda", "mamba"}) {
    if (const std::string path = on_path(host, variables, program); !path.empty())
      roots.push_back(parent_of(parent_of(host.real_path(path))));
  }
  for (const std::string& parent : Strings{"/opt", state.process.home, "/", "/usr/local"}) {
    for (const char* pattern : {"*conda*", "*forge*", "*mamba*"}) append(roots, host.glob_in(parent, pattern));
  }
  std::erase(roots, "");
  return roots;
}

}  // namespace

void activate_venv(const std::string& prefix, Starting& state) {
  put_first_on_path(prefix, state.process.environment);
  state.process.environment["VIRTUAL_ENV"] = prefix;
}

bool activate_conda(const Host& host, const std::string& environment, Starting& state) {
  Strings places = {path_in(state.folder, environment)};
  if (!has_text(environment, "/")) {
    places = mapped(conda_roots(host, state), [&](const std::string& root) {
      return environment == "base" ? root : text("{}/envs/{}", root, environment);
    });
  }
  const std::string* prefix = first_where(places, [&](const std::string& one) { return is_environment(host, one); });
  if (prefix == nullptr) return false;
  put_first_on_path(*prefix, state.process.environment);
  state.process.environment["CONDA_PREFIX"] = *prefix;
  add_launcher_variables(host, {.path = *prefix, .project = *prefix}, {}, state.process);
  return true;
}

bool switches_user(const std::string& program) { return matches_any({"gosu", "su-exec"}, file_name(program)); }

bool is_environment_manager(const Strings& command) {
  return command.size() > 1 && command[1] == "run" &&
         matches_any({"conda", "mamba", "micromamba", "uv", "poetry", "pixi"}, file_name(command.front()));
}

std::optional<Strings> unwrap(const Host& host, const Strings& command, Starting& state) {
  const std::string name = file_name(command.front());
  if (name == "env") return through_env(command, state);
  if (matches_any({"exec", "nohup", "setsid", "tini", "tini-static", "dumb-init", "catatonit"}, name))
    return read_invocation(command, 1, {"-a", "-p", "-e", "-r", "--rewrite"}).rest;
  if (matches_any({"nice", "numactl", "stdbuf"}, name))
    return read_invocation(command, 1, {"-n", "-N", "-m", "-i", "-C"}).rest;
  if (name == "timeout") {
    const Strings limit_and_command = read_invocation(command, 1, {"-k", "-s"}).rest;
    return read_invocation(limit_and_command, 1, {}).rest;
  }
  if (switches_user(name) && command.size() > 2) {
    if (become_user(host, command[1], state.process)) {
      state.process.user = command[1];
      state.process.environment["HOME"] = state.process.home;
    } else {
      state.unknown_user = command[1];
    }
    return Strings(command.begin() + 2, command.end());
  }
  if (!is_environment_manager(command)) return std::nullopt;
  if (matches_any({"conda", "*mamba"}, name)) return through_conda(host, command, state);
  return through_project_manager(host, command, state);
}

}  // namespace rocmcheck
