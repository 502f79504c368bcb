#include "targets.h"

#include "base/json_codec.h"
#include "checks/judge.h"
#include "engine/inspect.h"
#include "engine/inspect_image.h"
#include "engine/inspect_paste.h"
#include "fixes/exact_json.h"
#include "fixes/journal.h"
#include "formats/elf_symbols.h"
#include "formats/gpu_metrics.h"
#include "formats/loader_cache.h"
#include "formats/log_lines.h"
#include "formats/pe_file.h"
#include "image/layer_cache.h"
#include "image/streams.h"
#include "kernels/scan_file.h"
#include "packed_tree.h"
#include "probes/container/start.h"
#include "probes/job.h"
#include "report/comparison.h"
#include "report/comparison_formats.h"
#include "report/explanation.h"
#include "report/formats.h"
#include "report/redaction.h"
#include "report/saved_files.h"
#include "workloads/data/formats.h"
#include "workloads/executors/reply.h"

namespace rocmcheck {
namespace {

template <class Parse>
void also(Parse parse) {
  parsing("", [&] {
    parse();
    return true;
  });
}

void render_all(const Report& report) {
  for (const Format& format : formats()) {
    if (format.render != nullptr) format.render(report);
  }
  render_terminal(report, {.verbosity = 1});
}

Report posted(const Record& record) { return redacted(judge(std::make_shared<Record>(record), {}, {}), true); }

// The probes of /sys, /proc and /etc, and the checks of what they read.
void sysfs(std::string_view input) { posted(or_reject(inspect_files(PackedTree(input), {}, {.finds_others = true}))); }

void gpu_code(std::string_view input) {
  const auto tree = PackedTree::of_one_file("/file", input);
  scan_file(tree, "/file", {.hostcall = true});
  note_bundles(Bytes::in_memory(std::string(input)));
}

void elf(std::string_view input) {
  gpu_code(input);
  const Bytes file = Bytes::in_memory(std::string(input));
  also([&] { not_defined_in(file, undefined_symbols(file)); });
  elf_linking(file);
}

void pe(std::string_view input) {
  gpu_code(input);
  const Bytes file = Bytes::in_memory(std::string(input));
  also([&] { not_exported_by(file, pe_imports(file)); });
  also([&] { pe_file_version(file); });
  pe_linking(file);
}

void loader_cache(std::string_view input) {
  const LoaderCache cache{std::string(input)};
  cache.paths_of("libc.so.6");
  cache.folders();
}

void pastes(std::string_view input) {
  ErrorSearch errors;
  PasteReader machine;
  for_each_line(chunks_of(Bytes::in_memory(std::string(input))), [&](const TextLine& line) {
    errors.add_line(line.number, line.words, line.is_boxed);
    machine.add_line(line.words);
  });
  render_explanation(explain_errors(errors, judge_paste(machine.machine()), true), {});
}

void kpack(std::string_view input) {
  const PackedTree tree(input);
  for (const auto& [path, content] : tree.files()) scan_file(tree, path, {.hostcall = true});
}

void datasets(std::string_view input) {
  also([&] { parse_idx(input, {28, 28}); });
  also([&] { parse_idx(input, {}); });
  also([&] { parse_cifar_binary(input); });
  parse_cifar_pickle(input);
}

void captures(std::string_view input) {
  also([&] {
    const Report saved = parse_report(input);
    render_all(saved);
    const auto comparison = compare_profiles({profile_of(saved, "saved"), profile_of(posted({}), "blank")}, {});
    for (const ComparisonFormat& format : comparison_formats()) format.render(comparison, {});
  });
  render_all(posted(*parse_capture(input).record));
}

// A JSON object of documents by name. Digests go unchecked, or no mutation would get past them.
class DocumentStore : public Store {
 public:
  explicit DocumentStore(std::string_view input) : documents_(parse_json(input)) {}
  std::optional<std::string> document(const std::string& name) override {
    return documents_.contains(name) ? std::optional(dump_json(documents_[name])) : std::nullopt;
  }
  bool keeps_digests() const override { return false; }
  std::optional<uint64_t> size_of(const std::string& /*name*/) override { return std::nullopt; }
  std::shared_ptr<const Layer> layer(const std::string& /*name*/, uint64_t /*size*/) override { return nullptr; }

 private:
  Json documents_;
};

void manifests(std::string_view input) {
  DocumentStore store(input);
  read_manifest(store, {});
}

// Applied twice, so that it also whites out and replaces files.
void layers(std::string_view input) {
  const Layer layer = read_layer(chunks_of(Bytes::in_memory(std::string(input))), input.size());
  const auto files = std::make_shared<ImageHost>();
  files->apply(layer);
  files->apply(layer);
  posted(
      or_reject(inspect_image({.manifest = {.layers = {{}, {}}}, .files = files, .layered = files}, {{"gfx942"}}, "")));
}

void node_files(std::string_view input) {
  also([&] { parse_gpu_metrics(std::string(input)); });
  expand_hosts(input);
}

// The tree's /start is the container's command.
void start_scripts(std::string_view input) {
  const auto files = std::make_shared<ImageHost>();
  Layer layer;
  const PackedTree tree(input);
  for (const auto& [path, content] : tree.files()) {
    layer.entries.push_back(
        {path, "", std::make_shared<FileDigest>(FileDigest{{{0, content}}}), content.size(), 0755, TarType::file});
  }
  files->apply(layer);
  follow_start(*files, {.user = "app", .command = {"/start", "python", "serve.py"}});
}

void layer_cache(std::string_view input) { ImageHost().apply(unpack_layer(input)); }

void journal(std::string_view input) { dump_exactly(encode(decode<SavedFix>(parse_exactly(input)))); }

void protocol(std::string_view input) {
  const auto read_bytes = [&](char* data, size_t size) {
    const bool is_there = input.copy(data, size) == size;
    input.remove_prefix(std::min(size, input.size()));
    return is_there;
  };
  while (const auto frame = read_frame(read_bytes)) {
    also([&] { decode<Listing>(parse_json(frame->header)); });
    also([&] { decode<HipTest>(parse_json(frame->header)); });
    if (const auto values = parse_reply(*frame).take_values()) values->largest_magnitude();
  }
}

}  // namespace

const std::vector<FuzzTarget>& fuzz_targets() {
  static const std::vector<FuzzTarget> targets = {{"sysfs", sysfs},
                                                  {"elf", elf},
                                                  {"pe", pe},
                                                  {"bundles", gpu_code},
                                                  {"kpack", kpack},
                                                  {"datasets", datasets},
                                                  {"captures", captures, true},
                                                  {"manifests", manifests, true},
                                                  {"layers", layers},
                                                  {"protocol", protocol},
                                                  {"loader_cache", loader_cache},
                                                  {"pastes", pastes},
                                                  {"node_files", node_files},
                                                  {"start_scripts", start_scripts},
                                                  {"layer_cache", layer_cache},
                                                  {"journal", journal, true}};
  return targets;
}

}  // namespace rocmcheck
