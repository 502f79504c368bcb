#include <atomic>

#include "catalog/targets.h"
#include "checks/judge.h"
#include "checks/selection.h"
#include "checks/table.h"
#include "cli/config.h"
#include "cli/console.h"
#include "cli/diagnosis.h"
#include "cli/output.h"
#include "cli/sources.h"
#include "engine/inspect_image.h"
#include "os/interrupts.h"

namespace rocmcheck {
namespace {

struct ImageSettings {
  DiagnosisSettings diagnosis;
  OutputSettings output;
  ReadOptions reading;
  std::vector<TargetId> targets;
  Strings reports;
};

void take_platform(const std::string& given, ImageChoice& choice) {
  choice.platform = tokens(given, "/");

  if (choice.platform.size() < 2 || choice.platform.size() > 3) reject("\"{}\" is not like linux/amd64", given);
}

std::vector<TargetId> wanted_targets(const ImageSettings& settings) {
  std::vector<TargetId> targets = settings.targets;
  for (const auto& path : settings.reports) {
    const Report report = read_report(path);
    // An integrated GPU that the machine leaves idle is no reason to fail an image.
    const auto used = filtered(report.gpus, [&](const GpuEntry& gpu) {
      return gpu.target && std::ranges::any_of(report.findings, [&](const Finding& finding) {
               const Check* check = find_check(finding.id);
               return finding.gpu == gpu.index && check != nullptr && check->scope != Scope::every_gpu;
             });
    });
    if (used.empty()) reject("--for {}: that report has no GPU of a known target", path);
    for (const GpuEntry& gpu : used) add_once(targets, or_reject(target_named(gpu.target.value_or(""))));
  }
  return targets;
}

Image read_with_progress(const std::string& source, const ImageSettings& settings) {
  constexpr uint64_t kShownEvery = 16 << 20;
  constexpr uint64_t kBarWidth = 30;
  ProgressDisplay display(std::min(settings.diagnosis.verbosity, 0));
  std::atomic<uint64_t> read = 0;
  std::atomic<uint64_t> expected = 0;
  const auto on_read = [&](uint64_t bytes) {
    const uint64_t done = read += bytes;
    if (done / kShownEvery == (done - bytes) / kShownEvery) return;
    const uint64_t total = expected;
    display.show_activity(total < done ? text("Read {}", byte_size(done))
                                       : text("[{:<{}}] {} of {}", std::string(done * kBarWidth / total, '#'),
                                              kBarWidth, byte_size(done), byte_size(total)));
  };
  return or_reject(open_image(source, settings.reading, {on_read, [&](uint64_t bytes) { expected += bytes; }, say}));
}

std::shared_ptr<const Record> record_of_image(const std::string& source, const std::vector<TargetId>& targets,
                                              const ImageSettings& settings) {
  try {
    const Image image = read_with_progress(source, settings);
    return std::make_shared<const Record>(or_reject(inspect_image(image, targets, settings.diagnosis.request.python)));
  } catch (const BadInput&) {
    if (!was_interrupted()) throw;
    return interrupted_record({.level = Level::passive});
  }
}

int gate(const Strings& sources, const ImageSettings& settings) {
  const DiagnosisSettings& diagnosis = settings.diagnosis;
  if (sources.size() > 1) reject("image takes one source");
  const std::string& source = sources.front();
  check_outputs(settings.output);
  or_reject(validate_selection(diagnosis.selection, Level::passive));
  const auto targets = wanted_targets(settings);
  catch_interrupts();
  const auto record = record_of_image(source, targets, settings);
  const bool is_reference = matches_any({"docker://*", "docker-daemon:*"}, source);
  const std::string name = diagnosis.no_redact || is_reference ? source : file_name(trim(source, "/"));
  const Report report =
      judge(record, diagnosis.selection, {SubjectKind::image, diagnosis.label.empty() ? name : diagnosis.label});
  deliver(report, settings.output, diagnosis.verbosity, diagnosis.redaction());
  return exit_status(report, settings.output.fail_on);
}

}  // namespace

Subcommand image_command() {
  const auto settings = std::make_shared<ImageSettings>();
  DiagnosisSettings& diagnosis = settings->diagnosis;
  const Options own = {
      target_option("The GPUs that it must work on", settings->targets),
      list_option("--for", "REPORT", "Take the targets from a machine's report or capture", settings->reports),
      {"--platform", "OS/ARCH", "Which image of an index; default linux/amd64",
       [settings](const auto& given) { take_platform(given, settings->reading.choice); }},
      text_option("--cache", "DIR", "Keep what was learnt of each layer here, and read no layer twice",
                  settings->reading.cache_folder),
      {"--timeout", "S", "Seconds for which a registry may be silent; default 60",
       [settings](const auto& given) { settings->reading.idle_limit = duration_from(given); }},
      text_option("--python", "PATH", "The Python in the image whose PyTorch is judged", diagnosis.request.python),
      fail_on_option(settings->output),
      config_option(diagnosis.selection, diagnosis.request)};
  return {"image", "SOURCE", "Gate a container image; needs no GPU and no daemon",
          joined({own, selection_options(diagnosis.selection), output_options(settings->output),
                  privacy_options(diagnosis), verbosity_options(diagnosis.verbosity)}),
          [settings](const Strings& sources) { return gate(sources, *settings); }};
}

}  // namespace rocmcheck
