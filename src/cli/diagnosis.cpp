#include "cli/diagnosis.h"

#include "catalog/targets.h"
#include "checks/judge.h"
#include "checks/selection.h"
#include "cli/sources.h"
#include "formats/decompressor.h"
#include "host/host.h"
#include "os/console.h"
#include "os/interrupts.h"
#include "report/saved_files.h"

namespace rocmcheck {
namespace {

void take_timeout(const std::string& given, double& seconds) {
  char* end = nullptr;
  seconds = std::strtod(given.c_str(), &end);
  if (*end != '\0' || !(seconds > 0) || seconds > 1e6) reject("\"{}\" is not a number of seconds above 0", given);
}

void take_gpus(const std::string& given, std::vector<GpuIndex>& gpus) {
  for (const auto& number : split(given, ',')) add_once(gpus, GpuIndex(whole_number(trim(number), 0)));
}

void take_device(const std::string& given, std::optional<TorchDevice>& device) {
  device = TorchDevice::parse(given);
  if (!device) reject("\"{}\" is no torch device, such as cuda:0", given);
}

void refuse_conflicts(const DiagnosisSettings& settings) {
  const Request& request = settings.request;
  const auto refuse = [](bool both, std::string_view first, std::string_view second) {
    if (both) reject("{} and {} exclude each other", first, second);
  };
  refuse(!settings.root.empty() && !settings.from.empty(), "--root", "--from");
  refuse(settings.pid && !settings.from.empty(), "--pid", "--from");
  refuse(!request.python.empty() && request.libtorch, "--python", "--libtorch");
  for (const char* other : {"python", "libtorch", "pid"}) {
    refuse(!request.app.empty() && settings.was_given(other), "--app", text("--{}", other));
  }
  for (const char* other : {"app", "python", "libtorch", "pid", "cpu-only", "torch-device"})
    refuse(request.all_apps && settings.was_given(other), "--all-apps", text("--{}", other));
  if (!settings.targets.empty() && settings.from.empty())
    reject("--target asks about a capture, and needs --from. `rocmcheck explain GPU` needs none.");
  refuse(request.cpu_only && request.torch_device, "--cpu-only", "--torch-device");
  refuse(!request.gpus.empty() && !request.expects_amd_gpu(), "--gpu",
         request.cpu_only ? "--cpu-only" : "--torch-device");
}

}  // namespace

Options noting_use(Options options, Strings& given) {
  for (Option& option : options) {
    option.take = [take = option.take, name = option.long_name(), &given](const std::string& value) {
      take(value);
      add_once(given, name);
    };
  }
  return options;
}

Options measuring_options(DiagnosisSettings& settings) {
  Request& request = settings.request;
  Options options = {
      enum_option("--level", "LEVEL", text("How far to test; default {}", name_of(request.level)), request.level),
      text_option("--python", "PATH",
                  "The Python, or its folder, whose PyTorch is tested; default the active environment, then python3",
                  request.python),
      text_option("--app", "NAME|PATH",
                  "The application to test: ollama, lmstudio, an environment, a project or a program", request.app),
      flag("--libtorch", "Test LibTorch; the default when no Python has torch", request.libtorch),
      {"--gpu",
       "N[,N]",
       "Test these GPUs, even busy ones",
       [&](const auto& given) { take_gpus(given, request.gpus); },
       {},
       true},
      {"--torch-device", "DEV", "Test this torch device, and leave out the checks of AMD hardware",
       [&](const auto& given) { take_device(given, request.torch_device); }},
      flag("--cpu-only", "Expect no GPU", request.cpu_only),
      enum_option("--override", "MODE", "Which HSA_OVERRIDE_GFX_VERSION values may be tried", request.override_),
      text_option("--data", "DIR", "Train on the MNIST or CIFAR-10 in this folder", request.data),
      {"--epochs", "N", "Train for this many epochs, on the original recipes",
       [&](const auto& given) { request.epochs = whole_number(given, 1); }},
      {"--seed", "N", "The random seed; default 0",
       [&](const auto& given) { request.seed = whole_number<uint64_t>(given, 0); }},
      {"--timeout", "S", "Seconds for each request to a child; default 60",
       [&](const auto& given) { take_timeout(given, request.timeout); }},
      flag("--retry-hangs", "Go on testing a GPU that hung, which can freeze a desktop", request.retry_hangs),
      {"--pid", "N", "Take the environment, groups and libraries from this process",
       [&](const auto& given) { settings.pid = whole_number(given, 1); }},
  };
  return noting_use(std::move(options), settings.given);
}

Options application_options(DiagnosisSettings& settings) {
  settings.may_find_others = true;
  return noting_use({flag("--all-apps", "Run the level on every application that is found", settings.request.all_apps)},
                    settings.given);
}

Option target_option(const std::string& help, std::vector<TargetId>& targets) {
  const auto take = [&targets](const std::string& given) {
    // CMake and PYTORCH_ROCM_ARCH list them with semicolons, or with spaces.
    const bool has_only_spaces = given.starts_with("gfx") && given.find_first_of(",;") == std::string::npos;
    const std::string listed = replace_all(trim(given), has_only_spaces ? " " : ";", ",");
    for (const auto& name : split(listed, ',')) add_once(targets, or_reject(target_named(name)));
  };
  return {"--target", "T[,T]", help + ": gfx942, MI300X, \"RX 7900 XTX\"", take, {}, true};
}

Options source_options(DiagnosisSettings& settings) {
  return {text_option("--root", "DIR", "Diagnose this file tree; nothing in it is run", settings.root),
          text_option("--from", "FILE", "Diagnose this capture or report", settings.from)};
}

Options selection_options(Selection& selection) {
  return {list_option("--only", "GLOB", "Run these checks and their prerequisites", selection.only),
          list_option("--skip", "GLOB", "Leave out these checks", selection.skip),
          list_option("--require", "GLOB", "Fail unless these checks ran and passed, workloads on a GPU",
                      selection.require)};
}

Option no_redact_option(bool& no_redact) {
  return flag("--no-redact", "Keep user names, home paths, the host name and GPU UUIDs", no_redact);
}

Options privacy_options(DiagnosisSettings& settings) {
  return {no_redact_option(settings.no_redact),
          text_option("--label", "NAME", "What to call this machine in the report", settings.label)};
}

Options verbosity_options(int& verbosity) {
  return {
      {"-v,--verbose", "", "List every check, and each operator before it runs", [&](const auto&) { verbosity = 1; }},
      {"-q,--quiet", "", "Show only what is wrong, and no progress", [&](const auto&) { verbosity = -1; }}};
}

Options joined(std::initializer_list<Options> groups) {
  Options all;
  for (const Options& group : groups) append(all, group);
  return all;
}

void prepare_diagnosis(const DiagnosisSettings& settings) {
  refuse_conflicts(settings);
  or_reject(validate_selection(settings.selection, settings.root.empty() ? settings.request.level : Level::passive));
  catch_interrupts();
}

Report diagnose(const DiagnosisSettings& settings) {
  prepare_diagnosis(settings);
  Source source = gather(settings);
  if (!settings.label.empty()) source.subject.name = settings.label;
  Report report = judge(source.record, settings.selection, source.subject);
  // A capture, or a process in a container, may have a lower level than was asked for.
  or_reject(validate_selection(settings.selection, report.run.level));
  return report;
}

Report read_report(const std::string& path) {
  return or_reject(parsing(path, [&] { return parse_report(read_saved_file(path)); }));
}

std::string read_saved_file(const std::string& path) {
  constexpr size_t kLargest = 256 << 20;
  return path == "-" ? or_reject(read_standard_input(kLargest)) : read_plain_or_gzipped(*live_host(), path, kLargest);
}

}  // namespace rocmcheck
