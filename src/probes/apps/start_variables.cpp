#include "probes/apps/start_variables.h"

#include "base/json_codec.h"
#include "base/lists.h"
#include "catalog/applications.h"
#include "model/gpu_variables.h"
#include "probes/apps/service.h"
#include "probes/machine.h"
#include "probes/text_files.h"

namespace rocmcheck {
namespace {

void assign(Process& process, const std::string& name, const std::string& value, const SourceLine& line) {
  if (!is_gpu_setting(name) || !bears_on_rocm(name)) return;
  process.environment[name] = value;
  process.assignments[name] = {{line.path, line.number, "sets " + name}};
}

// NAME=value, or NAME=${NAME:-value}. Any other value with $ may depend on anything.
void read_assignment(const std::string& word, const SourceLine& line, Process& process) {
  const size_t sign = word.find('=');
  if (sign == std::string::npos) return;
  const std::string name = word.substr(0, sign);
  std::string value = trim(word.substr(sign + 1), "\"'");
  if (const std::string fallback = "${" + name + ":-";
      value.starts_with(fallback) && !process.environment.contains(name))
    value = trim(value.substr(fallback.size()), "}\"'");
  if (value.find_first_of("$`") == std::string::npos) assign(process, name, value, line);
}

void read_assignments(const Host& host, const std::string& file, Process& process) {
  int number = 0;
  for (const auto& line : lines(host.read(file).value_or(""))) {
    ++number;
    const Strings words = tokens(line.substr(0, line.find('#')), " \t\r");
    // An indented line may depend on a condition.
    if (words.empty() || line.starts_with(' ') || line.starts_with('\t')) continue;
    for (const auto& word : words) {
      if (words.front() == "unset" && is_gpu_setting(word)) process.environment.erase(word);
      // A script's own variable does not reach the programs that it starts.
      if (words.front() == "export" || !file.ends_with(".sh")) read_assignment(word, {file, number}, process);
    }
  }
}

// `set NAME=value` or `set "NAME=value"`. Without quotes, cmd keeps a space before the next & as part of the value.
void read_set_command(std::string command, const SourceLine& line, Process& process) {
  if (!matches_any({"set *", "@set *"}, lower(command))) return;
  command.erase(0, command.find_first_not_of(' ', command.find(' ')));
  if (command.starts_with('"')) command = command.substr(1, command.rfind('"') - 1);
  const size_t sign = command.find('=');
  if (sign == std::string::npos) return;
  const std::string name = command.substr(0, sign);
  const std::string value = command.substr(sign + 1);
  if (value.empty() && is_gpu_setting(name)) process.environment.erase(name);
  if (!value.empty() && !has_text(value, "%")) assign(process, name, value, line);
}

void read_batch_file(const Host& host, const std::string& file, Process& process) {
  int number = 0;
  for (const auto& line : split(host.read(file).value_or(""), '\n')) {
    ++number;
    // Any other line may be a comment, or depend on a condition.
    if (!matches_any({"set *", "@set *"}, lower(line))) continue;
    for (const auto& command : tokens(line, "&\r"))
      read_set_command(command.substr(std::min(command.find_first_not_of(' '), command.size())), {file, number},
                       process);
  }
}

void read_overrides(const Host& host, const std::string& file, const Launcher& launcher, const std::vector<Gpu>& gpus,
                    Process& process) {
  const std::string variable = "HSA_OVERRIDE_GFX_VERSION";
  for (const auto& [value, targets] : launcher.overrides) {
    const auto is_meant = [&targets = targets](const Gpu& gpu) {
      if (gpu.device && contains(targets, text("{:#06x}", gpu.device->device_id))) return true;
      return gpu.target && matches_any(targets, gpu.target->str());
    };
    const std::string assignment = text("{}={}", variable, value);
    const auto found = matching_lines(host, {file}, [&](const auto& line) { return has_text(line, assignment); });
    if (found.empty() || std::ranges::none_of(gpus, is_meant)) continue;
    assign(process, variable, value, found.front());
    return;
  }
}

void read_conda_settings(const Host& host, const std::string& environment, Process& process) {
  if (host.windows() != nullptr) {
    for (const auto& script : host.glob_in(environment, "etc/conda/activate.d/*.bat"))
      read_batch_file(host, script, process);
  } else {
    for (const auto& script : host.glob_in(environment, "etc/conda/activate.d/*.sh"))
      read_assignments(host, script, process);
  }
  const std::string state = path_in(environment, "conda-meta/state");
  if (!host.exists(state)) return;
  const auto read = [&] {
    const Json document = parse_json(host.read_text(state));
    return document.contains("env_vars") ? decode<Environment>(document["env_vars"]) : Environment{};
  };
  for (const auto& [name, value] : parsing(state, read).value_or(Environment{})) {
    // What `conda env config vars unset` leaves.
    if (value != "***unset***") assign(process, name, value, {state, 1});
  }
}

// os.environ.setdefault("NAME", "value"), os.environ["NAME"] = "value" or os.environ.pop("NAME", None).
void run_statement(const std::string& statement, const SourceLine& line, Process& process) {
  const Strings parts = split(replace_all(statement, "'", "\""), '"');
  if (parts.size() < 3) return;
  const std::string call = trim(parts[0]);
  const std::string& name = parts[1];
  if (call == "os.environ.pop(" && is_gpu_setting(name)) process.environment.erase(name);
  constexpr size_t kWithValue = 5;
  if (parts.size() != kWithValue) return;
  const bool is_default = call == "os.environ.setdefault(" && !process.environment.contains(name);
  if (is_default || (call == "os.environ[" && trim(parts[2], "] ") == "=")) assign(process, name, parts[3], line);
}

}  // namespace

void add_launcher_variables(const Host& host, const Origin& origin, const std::vector<Gpu>& gpus, Process& process) {
  read_conda_settings(host, origin.path, process);
  for (const Launcher& launcher : application_layouts().launcher) {
    const std::string file = path_in(origin.project, launcher.file);
    const bool is_for_other_system = file.ends_with(host.windows() != nullptr ? ".sh" : ".bat");
    if (is_for_other_system || !host.is_file(file)) continue;
    if (file.ends_with(".bat")) {
      read_batch_file(host, file, process);
    } else if (launcher.overrides.empty()) {
      read_assignments(host, file, process);
    } else {
      read_overrides(host, file, launcher, gpus, process);
    }
  }
}

void add_startup_variables(const Host& host, const Strings& site_folders, Process& process) {
  const auto is_code = [](const std::string& line) {
    return line.starts_with("import") && has_text(line, "os.environ");
  };
  for (const auto& folder : site_folders) {
    if (!folder.ends_with("-packages")) continue;
    const Strings files =
        filtered(host.glob_in(folder, "*.pth"), [](const auto& path) { return !file_name(path).starts_with('.'); });
    for (const SourceLine& line : matching_lines(host, files, is_code)) {
      for (const auto& statement : split(line.content, ';')) run_statement(statement, line, process);
    }
  }
}

void note_unseen_variables(const Host& host, const Process& reader, Process& process) {
  for (const auto& [name, value] : reader.environment) {
    if (!is_gpu_setting(name) || process.environment.contains(name)) continue;
    process.unseen[name] = value;
  }
  const auto service = process.pid && !process.unit.empty()
                           ? read_service_files(host, reader.home, process.unit, process.is_user_unit)
                           : std::nullopt;
  if (!service) return;
  process.has_private_devices = service->has_private_devices;
  process.assignments.clear();
  find_assignments(host, service->files, process);
  for (const auto& [name, value] : service->environment) {
    if (is_gpu_setting(name) && bears_on_rocm(name) && value_of(process.environment, name) != value)
      process.pending[name] = value;
  }
}

}  // namespace rocmcheck
