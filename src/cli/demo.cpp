#include "base/embedded.h"
#include "base/lists.h"
#include "base/paths.h"
#include "checks/judge.h"
#include "cli/console.h"
#include "cli/diagnosis.h"
#include "cli/output.h"
#include "formats/decompressor.h"
#include "report/saved_files.h"

namespace rocmcheck {
namespace {

// scripts/record-demos makes them on the test bed.
constexpr std::string_view kFolder = "src/cli/demos/";
constexpr std::string_view kEnding = ".json.gz";
constexpr size_t kLargestDemo = 32 << 20;

Strings demo_names() {
  Strings names;
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.path.starts_with(kFolder)) names.push_back(replace_all(file_name(file.path), kEnding, ""));
  }
  return names;
}

Report demo_report(const std::string& name) {
  if (!contains(demo_names(), name))
    reject("there is no demo \"{}\".{} There are: {}", name, suggestion(name, demo_names()), join(demo_names()));
  const Bytes packed = Bytes::in_memory(std::string(embedded_file(text("{}{}{}", kFolder, name, kEnding))));
  const Capture capture = parse_capture(plain_or_gunzipped(packed, kLargestDemo));
  return judge(capture.record, {}, {SubjectKind::capture, "demo " + name, capture.simulation});
}

}  // namespace

Subcommand demo_command() {
  const auto output = std::make_shared<OutputSettings>(OutputSettings{.fail_on = FailOn::never});
  const auto verbosity = std::make_shared<int>();
  const auto run = [output, verbosity](const Strings& names) {
    if (names.size() > 1) reject("demo takes one name");
    check_outputs(*output);
    const Report report = demo_report(names.empty() ? "apu" : names.front());
    deliver(report, *output, *verbosity, Redaction::off);
    if (names.empty() && *verbosity >= 0) say("the demos are: " + join(demo_names()));
    return exit_status(report, output->fail_on);
  };

  return {"demo",
          "[NAME]",
          "Diagnose a built-in capture of a simulated machine",
          joined({output_options(*output), {fail_on_option(*output)}, verbosity_options(*verbosity)}),
          run,
          demo_names};
}

}  // namespace rocmcheck
