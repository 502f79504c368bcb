#include "image/open_image.h"

#include <thread>

#include "base/lists.h"
#include "base/parallel.h"
#include "os/console.h"
#include "os/helper_program.h"

namespace rocmcheck {
namespace {

// Each holds some 50 MiB of a large library.
constexpr size_t kLayersAtOnce = 3;

struct Reading {
  ReadOptions options;
  const ReadProgress& progress;
  LayerCache* cache = nullptr;
};

std::unique_ptr<Store> open_reference(const std::string& source, const Reading& reading) {
  const bool is_remote = source.starts_with("docker://");
  const std::string engine = source.starts_with("docker-daemon:") ? "docker" : "podman";
  // Only skopeo understands a store that is named in brackets.
  const bool uses_engine = !is_remote && !has_text(source, ":[") && HelperProgram::is_installed(engine);
  if (!uses_engine && !HelperProgram::is_installed("skopeo"))
    reject("reading it needs skopeo{}", is_remote ? "" : " or " + engine);
  if (is_remote)
    return skopeo_store(source, reading.options.choice.platform, reading.options.idle_limit, reading.progress);
  const HelperProgram saver(uses_engine ? Strings{engine, "save", "--", source.substr(source.find(':') + 1)}
                                        : Strings{"skopeo", "copy", "--quiet", source, "docker-archive:/dev/stdout"},
                            HelperProgram::Link::output_pipe);
  return stream_store(saver.output(), reading.cache, reading.progress);
}

// Takes off a transport's prefix, and moves a tag after the path into `choice`.
std::string local_path(const Host& host, std::string source, ImageChoice& choice) {
  if (!host.exists(source) && matches_any({"oci:*", "oci-archive:*", "docker-archive:*", "dir:*"}, source))
    source.erase(0, source.find(':') + 1);
  for (size_t colon = source.find(':'); !host.exists(source) && colon != std::string::npos;
       colon = source.find(':', colon + 1)) {
    if ((colon == 1 && has_drive(source)) || !host.exists(source.substr(0, colon))) continue;
    choice.tag = source.substr(colon + 1);
    return source.substr(0, colon);
  }
  if (!host.exists(source))
    reject("no such file or folder. For a registry write docker://{0}, and for Docker's own store docker-daemon:{0}",
           source);
  return source;
}

// A classic archive states only the digests of the contents, which it stores uncompressed.
std::shared_ptr<const Layer> cached_layer(const LayerReference& reference, LayerCache* cache) {
  if (cache == nullptr) return nullptr;
  return cache->find(reference.digest.empty() ? reference.diff_id : reference.digest);
}

void verify(const Layer* layer, const LayerReference& reference) {
  if (layer == nullptr) reject("this blob is missing");
  if (!reference.digest.empty() && layer->blob_digest != reference.digest)
    reject("its digest is {}", layer->blob_digest);
  if (layer->diff_id != reference.diff_id)
    reject("its content has the digest {}, and the configuration says {}", layer->diff_id, reference.diff_id);
}

std::string layer_name(const std::vector<LayerReference>& references, size_t i) {
  return text("layer {} ({})", i + 1, references[i].name);
}

// One that occurs twice is read once.
std::vector<std::shared_ptr<const Layer>> read_layers(Store& store, const std::vector<LayerReference>& references,
                                                      const Reading& reading) {
  const Strings names = mapped(references, &LayerReference::name);
  std::vector<std::shared_ptr<const Layer>> layers(references.size());
  std::vector<size_t> unknown;
  for (size_t i = 0; i < layers.size(); ++i) {
    if (position_of(names, names[i]) != i) continue;
    layers[i] = cached_layer(references[i], reading.cache);
    if (layers[i]) continue;
    unknown.push_back(i);
    reading.progress.on_expected(store.size_of(names[i]).value_or(references[i].size));
  }
  std::atomic<bool> has_failed = false;
  in_parallel(unknown.size(), kLayersAtOnce, [&](size_t next) {
    if (has_failed) return;
    const size_t i = unknown[next];
    const auto layer = parsing(layer_name(references, i), [&] {
      auto read = store.layer(names[i], references[i].size);
      verify(read.get(), references[i]);
      return read;
    });
    if (!layer) has_failed = true;
    layers[i] = or_reject(layer);
    if (reading.cache == nullptr) return;
    if (const auto kept = reading.cache->keep(*layers[i]); !kept) reading.progress.on_setback(kept.error().message);
  });
  for (size_t i = 0; i < layers.size(); ++i) layers[i] = layers[position_of(names, names[i]).value()];
  return layers;
}

Image assemble(Store& store, const Reading& reading) {
  Image image{read_manifest(store, reading.options.choice)};
  const auto& references = image.manifest.layers;
  auto layers = read_layers(store, references, reading);
  if (reading.cache != nullptr) reading.cache->trim();

  const auto files = std::make_shared<ImageHost>();
  for (size_t i = 0; i < layers.size(); ++i) {
    or_reject(parsing(layer_name(references, i), [&] {
      verify(layers[i].get(), references[i]);
      files->apply(*std::exchange(layers[i], nullptr));
      return true;
    }));
  }
  image.files = image.layered = files;
  return image;
}

Image open_source(const std::string& source, Reading reading) {
  if (source == "-") return assemble(*stream_store(standard_input(), reading.cache, reading.progress), reading);
  if (matches_any({"docker://*", "docker-daemon:*", "containers-storage:*"}, source))
    return assemble(*open_reference(source, reading), reading);
  const auto host = live_host();
  const std::string path = local_path(*host, source, reading.options.choice);
  if (!host->is_folder(path)) return assemble(*archive_store(path, reading.cache, reading.progress), reading);
  const auto has = [&](const char* name) { return host->exists(path_in(path, name)); };
  if (has("oci-layout") || ((has("index.json") || has("manifest.json")) && !has("usr")))
    return assemble(*folder_store(path, reading.progress), reading);
  return {.files = or_reject(folder_host(path))};
}

}  // namespace

Result<Image> open_image(const std::string& source, const ReadOptions& options, const ReadProgress& progress) {
  std::unique_ptr<LayerCache> cache;
  if (!options.cache_folder.empty()) {
    auto opened = parsing("--cache", [&] { return std::make_unique<LayerCache>(options.cache_folder); });
    if (!opened) return failure(opened.error());
    cache = std::move(*opened);
  }
  return parsing(source == "-" ? "standard input" : source,
                 [&] { return open_source(source, {options, progress, cache.get()}); });
}

}  // namespace rocmcheck
