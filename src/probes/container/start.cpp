#include "probes/container/start.h"

#include "base/lists.h"
#include "base/paths.h"
#include "formats/shell_script.h"
#include "model/gpu_variables.h"
#include "probes/apps/discovery.h"
#include "probes/apps/places.h"
#include "probes/container/interpreter.h"
#include "probes/container/user.h"
#include "probes/container/wrappers.h"
#include "probes/machine.h"
#include "probes/python.h"

namespace rocmcheck {
namespace {

// Docker's, for an image that sets none.
constexpr const char* kUsualPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
constexpr int kMostCommands = 5000;
constexpr int kDeepestStart = 24;

bool decides_verdict(const std::string& variable) {
  return bears_on_rocm(variable) &&
         (is_gpu_setting(variable) || steers_loader(variable) || variable == "PATH" || variable == "PYTHONPATH");
}

bool is_shell(const std::string& program) {
  return matches_any({"sh", "bash", "dash", "ash", "zsh"}, file_name(program));
}

Strings words_from(const Strings& words, size_t first) {
  return {words.begin() + static_cast<std::ptrdiff_t>(std::min(first, words.size())), words.end()};
}

std::string first_line_of(const Host& host, const std::string& path) {
  const auto read = [&] { return Bytes(or_reject(host.open(path))).peek(0, kLongestScriptLine); };
  return split(parsing(path, read).value_or(""), '\n').front();
}

Obstacle unknown_account(const Host& host, const std::string& user_and_group) {
  const Strings names = split(user_and_group, ':');
  Process spare;
  if (become_user(host, names[0], spare)) return {ObstacleKind::unknown_group, names[1]};
  return {ObstacleKind::unknown_user, names[0]};
}

Process with_home(Process process) {
  process.home = value_of(process.environment, "HOME").value_or(process.home);
  return process;
}

// Where a command stands.
struct Site {
  SourceLine line;
  int depth = 0;
  bool is_conditional = false;
  bool is_certain = true;  // If it cannot run, the container fails.
};

class StartFollower {
 public:
  explicit StartFollower(const Host& host) : host_(host) {}

  FollowedStart follow(const StartSettings& settings) {
    Starting state{{.user = settings.user, .environment = settings.environment}, path_in("/", settings.working_folder)};
    if (!become_user(host_, settings.user, state.process)) start_.obstacle = unknown_account(host_, settings.user);
    state.process.environment.try_emplace("PATH", kUsualPath);
    state.process.environment.try_emplace("HOME", state.process.home);
    last_ = state;
    run(settings.command, state, {{"The container's command"}});

    Process process = with_home(last_.process);
    std::erase_if(process.environment, [](const auto& entry) { return !bears_on_rocm(entry.first); });
    std::erase_if(process.assignments, [&](const auto& entry) { return !process.environment.contains(entry.first); });
    if (is_in_doubt_) start_.runs_python_code = false;
    start_.user = std::exchange(process.user, "");
    return {start_, process, last_.folder};
  }

 private:
  void give_up(const Site& site, const std::string& what) {
    constexpr size_t kMostNoted = 8;
    is_in_doubt_ = true;
    if (start_.unfollowed.size() < kMostNoted) start_.unfollowed.push_back({site.line.path, site.line.number, what});
  }

  bool is_past_limits(const Site& site) {
    if (++commands_ <= kMostCommands && site.depth < kDeepestStart) return false;
    give_up(site, text("goes on for more than {} steps, or {} deep", kMostCommands, kDeepestStart));
    return true;
  }

  std::string locate(const std::string& name, const Starting& state) const {
    if (has_text(name, "/")) return replace_all(path_in(state.folder, name), "/./", "/");
    return on_path(host_, state.process.environment, name);
  }

  // How likely it is that this program is the one that computes, and not one that prepares or cleans up.
  int weight_of(const std::string& program, const Strings& command, const Starting& state, const Site& site) const {
    int weight = file_name(program) == "ollama" && !contains(command, "serve") ? 1 : 3;
    if (is_python(program)) {
      const auto found = find_python(host_, with_home(state.process), program, nullptr);
      weight = 1;
      if (found && found->torch) weight = found->torch->flavour == Flavour::rocm ? 3 : 2;
    }
    return weight > 1 && !site.is_conditional ? weight + 2 : weight;
  }

  void arrive(const std::string& program, const Strings& command, const Starting& state, const Site& site) {
    const int weight = weight_of(program, command, state, site);
    if (weight < weight_ || (weight == weight_ && site.is_conditional)) return;
    weight_ = weight;
    start_.program = program;
    start_.runs_python_code = is_python(command.front()) && command.size() > 1 && !site.is_conditional;
    last_ = state;
  }

  // Gives whether the command can start.
  bool admit(const std::string& name, const std::string& path, const Starting& state, const Site& site) {
    auto obstacle = obstacle_to(host_, state.process, path, Use::run);
    if (!obstacle && first_line_of(host_, path).starts_with("#!") && first_line_of(host_, path).ends_with('\r'))
      obstacle = Obstacle{ObstacleKind::carriage_return, path};
    if (!obstacle) return true;
    if (path.empty()) obstacle->path = name;
    if (site.is_conditional || (!site.is_certain && !is_python(name))) return false;
    // It may be mounted, or have been made by an earlier command.
    const bool may_appear = is_in_doubt_ || has_run_programs_ || (!path.empty() && !is_python(name));
    if (obstacle->kind == ObstacleKind::missing && may_appear) {
      give_up(site, text("runs {}, which is not in the image", obstacle->path));
    } else if (!start_.obstacle) {
      start_.obstacle = obstacle;
    }
    return false;
  }

  void run(const Strings& command, Starting state, Site site) {
    if (command.empty() || is_past_limits(site)) return;
    ++site.depth;
    if (command.front().find_first_of("$`") != std::string::npos) {
      if (site.is_certain) give_up(site, "runs a command that only a run can tell");
      return;
    }
    if (start_.program.empty() && site.is_certain && !site.is_conditional) last_ = state;
    const std::string& name = command.front();
    const std::string path = locate(name, state);
    const bool is_built_in = name == "exec" || (site.line.number > 0 && is_environment_manager(command));
    if (!is_built_in && !admit(name, path, state, site)) return;

    if (const auto inner = unwrap(host_, command, state)) {
      if (!state.unknown_user.empty())
        give_up(site, text("becomes the user {}, who is not in the image", std::exchange(state.unknown_user, "")));
      run(*inner, state, site);
    } else if (is_environment_manager(command)) {
      give_up(site, text("`{} run` uses an environment that is not in the image", file_name(name)));
    } else if (is_shell(path)) {
      run_shell(command, state, site);
    } else if (is_python(path)) {
      arrive(path, command, state, site);
    } else {
      run_file(path, command, state, site);
    }
  }

  void run_file(const std::string& path, const Strings& command, const Starting& state, const Site& site) {
    const std::string first_line = first_line_of(host_, path);
    const Strings named = tokens(first_line.substr(std::min<size_t>(first_line.size(), 2)));
    const bool is_script = first_line.starts_with("#!") && !named.empty();
    if (is_script && std::ranges::any_of(named, is_shell)) {
      run_script(path, {state, words_from(command, 1)}, site);
    } else if (is_script && std::ranges::any_of(named, is_python)) {
      const std::string& python = *first_where(named, is_python);
      if (admit(python, locate(python, state), state, site)) arrive(locate(python, state), command, state, site);
    } else if (!is_script && candidate_of_command(host_, {state.process.environment, state.folder}, {}, {path})) {
      arrive(path, command, state, site);
    }
  }

  void run_shell(const Strings& command, const Starting& state, const Site& site) {
    bool takes_text = false;
    size_t at = 1;
    for (; at < command.size() && command[at].starts_with('-'); ++at) {
      const bool is_short = !command[at].starts_with("--");
      takes_text = takes_text || (is_short && has_text(command[at], "c"));
      const bool reads_profile =
          command[at] == "--login" || (is_short && command[at].find_first_of("li") != std::string::npos);
      is_in_doubt_ = is_in_doubt_ || reads_profile;
      if (is_short && command[at].ends_with('o')) ++at;
    }
    if (at >= command.size()) return;
    if (takes_text) {
      Interpreter shell{state, words_from(command, at + 2)};
      interpret(command[at], site.line.path, shell, site);
    } else {
      run_script(path_in(state.folder, command[at]), {state, words_from(command, at + 1)}, site);
    }
  }

  void run_script(const std::string& path, Interpreter shell, const Site& site) { read_script(path, shell, site); }

  void read_script(const std::string& path, Interpreter& shell, const Site& site) {
    if (const auto script = host_.read(path)) {
      interpret(*script, replace_all(path, "/./", "/"), shell, site);
    } else {
      give_up(site, text("runs {}, which {}", path, host_.exists(path) ? "is no plain script" : "is not in the image"));
    }
  }

  void interpret(const std::string& script, const std::string& path, Interpreter& shell, const Site& caller) {
    shell.has_functions = shell.has_functions || has_text(script, "()") || has_text(script, "function ");
    is_in_doubt_ = is_in_doubt_ || shell.state.process.environment.contains("BASH_ENV");
    const std::vector<ScriptCommand> commands = parse_script(script);
    for (const ScriptCommand& command : commands) {
      if (shell.has_ended || is_past_limits(caller)) return;
      const bool is_last = &command == &commands.back() || command.words.front() == "exec";
      carry_out(command.words, shell,
                {{path, command.line},
                 caller.depth + 1,
                 caller.is_conditional || command.is_conditional,
                 caller.is_certain && is_last});
    }
  }

  // NAME=value, or the bare NAME of `export NAME`.
  void assign(const std::string& word, bool exports, Interpreter& shell, const Site& site) {
    const bool has_value = !assigned_name(word).empty();
    const std::string name = has_value ? assigned_name(word) : word;
    Process& process = shell.state.process;
    if (!has_value && !shell.unexported.contains(name) && !shell.unknown.contains(name)) return;
    const auto value = expand(has_value ? word.substr(name.size() + 1) : "$" + name, shell);
    const bool is_exported = exports || shell.exports_all || process.environment.contains(name);
    if (!value || site.is_conditional) {
      if (is_exported && decides_verdict(name)) {
        give_up(site, text("sets {} {}", name, value ? "under a condition" : "to what only a run can tell"));
      } else {
        shell.unknown.insert(name);
      }
      return;
    }
    shell.unknown.erase(name);
    (is_exported ? process.environment : shell.unexported)[name] = *value;
    if (is_exported) process.assignments[name] = {{site.line.path, site.line.number, "sets " + name}};
  }

  void activate(const std::string& environment, Interpreter& shell, const Site& site) {
    if (site.is_conditional) {
      give_up(site, "activates an environment under a condition");
    } else if (host_.exists(path_in(environment, "pyvenv.cfg"))) {
      activate_venv(host_.real_path(environment), shell.state);
    } else if (!activate_conda(host_, environment, shell.state)) {
      give_up(site, text("activates {}, which is not in the image", environment));
    }
  }

  void source(const Strings& command, Interpreter& shell, const Site& site) {
    std::string path = locate(trim(command[1], "\""), shell.state);
    if (path.empty()) path = path_in(shell.state.folder, command[1]);
    if (file_name(path) == "activate") {
      activate(command.size() > 2 ? command[2] : parent_of(parent_of(path)), shell, site);
    } else if (!matches_any({"conda.sh", "mamba.sh"}, file_name(path)) &&
               (!site.is_conditional || host_.exists(path))) {
      // Those two only define the commands that activate.
      read_script(path, shell, {site.line, site.depth, site.is_conditional, false});
    }
  }

  // Gives whether it was one.
  bool run_built_in(const Strings& command, Interpreter& shell, const Site& site) {
    const std::string& name = command.front();
    const Strings harmless = {":",      "[",    "[[",   "alias",    "cd",     "command", "declare",
                              "echo",   "eval", "exit", "false",    "hash",   "kill",    "local",
                              "printf", "pwd",  "read", "readonly", "return", "set",     "shift",
                              "shopt",  "test", "trap", "true",     "ulimit", "umask",   "wait"};
    if (command.size() < 2) return contains(harmless, name);
    if (name == "." || name == "source") {
      source(command, shell, site);
    } else if (matches_any({"conda", "*mamba"}, name) && command[1] == "activate") {
      activate(command.size() > 2 ? command[2] : "base", shell, site);
    } else if (name == "unset") {
      for (const auto& variable : words_from(command, 1)) {
        if (!site.is_conditional) {
          shell.state.process.environment.erase(variable);
        } else if (decides_verdict(variable)) {
          give_up(site, text("unsets {} under a condition", variable));
        }
      }
    } else if (name == "cd" && !site.is_conditional) {
      shell.state.folder = host_.real_path(path_in(shell.state.folder, command[1]));
    } else if (name == "set" && !site.is_conditional && has_text(command[1], "a")) {
      shell.exports_all = command[1].starts_with('-');
    } else {
      return contains(harmless, name);
    }
    return true;
  }

  void carry_out(const Strings& words, Interpreter& shell, const Site& site) {
    const auto is_assignment = [](const std::string& word) { return !assigned_name(word).empty(); };
    const auto assignments = static_cast<size_t>(std::ranges::find_if_not(words, is_assignment) - words.begin());
    if (words.front() == "export" || assignments == words.size()) {
      for (const auto& word : words) assign(word, words.front() == "export", shell, site);
      return;
    }
    if (words.size() == 2 && words[0] == ":" && matches_glob("${*:=*}", trim(words[1], "\""))) {
      assign(tokens(words[1], "\"${:").front() + "=" + words[1], false, shell, site);
      return;
    }
    const Strings command = expand_all(words_from(words, assignments), shell);
    if (command.empty() || run_built_in(command, shell, site)) return;
    Interpreter own = shell;
    for (size_t i = 0; i < assignments; ++i) assign(words[i], true, own, site);
    const bool is_exec = command.front() == "exec" && command.size() > 1;
    Site of_command = site;
    if (!is_exec && shell.has_functions && locate(command.front(), own.state).empty()) of_command.is_certain = false;
    // The condition around this is that the user is root.
    if (is_exec && switches_user(command[1]) && own.state.process.uid == 0U) of_command.is_conditional = false;
    run(command, own.state, of_command);
    has_run_programs_ = true;
    shell.has_ended = is_exec && !of_command.is_conditional;
  }

  const Host& host_;
  ContainerStart start_;
  Starting last_;
  int weight_ = 0;
  int commands_ = 0;
  bool is_in_doubt_ = false;  // Something that was not followed may have changed where a name leads.
  bool has_run_programs_ = false;
};

}  // namespace

FollowedStart follow_start(const Host& host, const StartSettings& settings) {
  return StartFollower(host).follow(settings);
}

}  // namespace rocmcheck
