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

std::unique_ptr<Store> open_reference(const std::string& source, const ImageChoice& choice,
                                      const ReadProgress& progress) {
  const bool is_remote = source.starts_with("docker://");
  const std::string engine = source.starts_with("docker-daemon:") ? "docker" : "podman";
  // Only skopeo understands a store that is named in brackets.
  const bool uses_engine = !is_remote && !has_text(source, ":[") && HelperProgram::is_installed(engine);
  if (!uses_engine && !HelperProgram::is_installed("skopeo"))
    reject("reading it needs skopeo{}", is_remote ? "" : " or " + engine);
  if (is_remote) return skopeo_store(source, choice.platform, progress);
  const HelperProgram saver(uses_engine ? Strings{engine, "save", "--", source.substr(source.find(':') + 1)}
                                        : Strings{"skopeo", "copy", "--quiet", source, "docker-archive:/dev/stdout"},
                            HelperProgram::Link::output_pipe);
  return stream_store(saver.output(), progress);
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

std::shared_ptr<const Layer> verified_layer(Store& store, const LayerReference& reference) {
  auto layer = store.layer(reference.name, reference.size);
  if (!layer) reject("this blob is missing");
  if (!reference.digest.empty() && layer->blob_digest != reference.digest)
    reject("its digest is {}", layer->blob_digest);
  if (layer->diff_id != reference.diff_id)
    reject("its content has the digest {}, and the configuration says {}", layer->diff_id, reference.diff_id);
  return layer;
}

Image assemble(Store& store, const ImageChoice& choice, const ReadProgress& progress) {
  Image image{read_manifest(store, choice)};
  const auto& references = image.manifest.layers;
  const auto describe = [&](size_t i) { return text("layer {} ({})", i + 1, references[i].name); };
  for (const LayerReference& reference : references)
    progress.on_expected(store.size_of(reference.name).value_or(reference.size));
  std::vector<std::shared_ptr<const Layer>> layers(references.size());
  std::atomic<bool> has_failed = false;
  in_parallel(layers.size(), kLayersAtOnce, [&](size_t i) {
    if (has_failed) return;
    const auto layer = parsing(describe(i), [&] { return verified_layer(store, references[i]); });
    if (!layer) has_failed = true;
    layers[i] = or_reject(layer);
  });
  const auto files = std::make_shared<ImageHost>();
  for (size_t i = 0; i < layers.size(); ++i) {
    or_reject(parsing(describe(i), [&] {
      files->apply(*std::exchange(layers[i], nullptr));
      return true;
    }));
  }
  image.files = image.layered = files;
  return image;
}

Image open_source(const std::string& source, ImageChoice& choice, const ReadProgress& progress) {
  if (source == "-") return assemble(*stream_store(standard_input(), progress), choice, progress);
  if (matches_any({"docker://*", "docker-daemon:*", "containers-storage:*"}, source))
    return assemble(*open_reference(source, choice, progress), choice, progress);
  const auto host = live_host();
  const std::string path = local_path(*host, source, choice);
  if (!host->is_folder(path)) return assemble(*archive_store(path, progress), choice, progress);
  const auto has = [&](const char* name) { return host->exists(path_in(path, name)); };
  if (has("oci-layout") || ((has("index.json") || has("manifest.json")) && !has("usr")))
    return assemble(*folder_store(path, progress), choice, progress);
  return {.files = or_reject(folder_host(path))};
}

}  // namespace

Result<Image> open_image(const std::string& source, ImageChoice choice, const ReadProgress& progress) {
  return parsing(source == "-" ? "standard input" : source, [&] { return open_source(source, choice, progress); });
}

}  // namespace rocmcheck
