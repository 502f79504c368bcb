#include "image/manifest.h"

#include <functional>
#include <set>

#include "base/json_codec.h"
#include "base/lists.h"
#include "base/paths.h"
#include "os/sha256.h"

namespace rocmcheck {
namespace {

constexpr size_t kMostLayers = 1024;
constexpr size_t kMostManifests = 1024;

struct Platform {
  std::string os;
  std::string architecture;
  std::string variant;

  std::string spelling() const { return join(tokens(text("{}/{}/{}", os, architecture, variant), "/"), "/"); }
  ROCMCHECK_FIELDS(os, architecture, variant)
};

struct BlobReference {
  std::string digest;
  uint64_t size = 0;
  std::string mediaType;     // NOLINT(readability-identifier-naming): the document's key.
  std::string artifactType;  // NOLINT(readability-identifier-naming)
  std::optional<Platform> platform;
  Environment annotations;
  ROCMCHECK_FIELDS(digest, size, mediaType, artifactType, platform, annotations)
};

// An index has the first; a manifest the other two.
struct OciDocument {
  std::vector<BlobReference> manifests;
  std::optional<BlobReference> config;
  std::vector<BlobReference> layers;
  ROCMCHECK_FIELDS(manifests, config, layers)
};

struct HistoryEntry {
  std::string created_by;
  bool empty_layer = false;
  ROCMCHECK_FIELDS(created_by, empty_layer)
};

// One image of a store, before its configuration is read.
struct Candidate {
  Strings tags;
  std::string config_name;
  std::string config_digest;
  std::vector<LayerReference> layers;
};

template <class T>
T field(const Json& document, const char* pointer) {
  const Json::json_pointer place(pointer);
  return document.contains(place) ? decode<T>(document[place], JsonPlace{}.at(pointer)) : T{};
}

std::string blob_name(const std::string& digest) {
  if (!digest.starts_with("sha256:") || digest.size() != 71 ||
      digest.find_first_not_of("0123456789abcdef", 7) != std::string::npos)
    reject("\"{}\" is no SHA-256 digest", digest);
  return "blobs/" + replace_all(digest, ":", "/");
}

// Go writes null for what is absent, and reads it so.
Json without_nulls(Json json) {
  if (!json.is_structured()) return json;
  for (auto item = json.begin(); item != json.end();) {
    *item = without_nulls(std::move(*item));
    item = item->is_null() && json.is_object() ? json.erase(item) : std::next(item);
  }
  return json;
}

Json read_document(Store& store, const std::string& name, const std::string& digest) {
  return or_reject(parsing(name, [&] {
    const auto content = store.document(name);
    if (!content) reject("this blob is missing");
    if (const std::string actual = "sha256:" + Sha256().add(*content).hex_digest();
        !digest.empty() && store.keeps_digests() && actual != digest)
      reject("its digest is {}", actual);
    return without_nulls(parse_json(*content));
  }));
}

bool fits(const Platform& platform, const Strings& wanted) {
  // containerd takes the kernel's name for it too.
  const std::string architecture = matches_glob("x86?64", platform.architecture) ? "amd64" : platform.architecture;
  return platform.os == wanted[0] && architecture == wanted[1] &&
         (wanted.size() < 3 || platform.variant == wanted[2] || (platform.variant.empty() && wanted[2] == "v1"));
}

// Signatures, attestations and bills of materials hang in an index too. A media type that is unknown must be ignored.
bool is_attachment(const BlobReference& entry) {
  const Strings kinds = {"", "*.image.manifest.v1+json", "*.image.index.v1+json", "*.distribution.manifest.*v2+json"};
  return !matches_any(kinds, entry.mediaType) || !matches_any({"", "*.image.*"}, entry.artifactType) ||
         value_of(entry.annotations, "vnd.docker.reference.type") == "attestation-manifest" ||
         entry.annotations.contains("io.containerd.manifest.subject") ||
         (entry.platform && entry.platform->os == "unknown");
}

bool describes_image(const OciDocument& document) {
  const auto is_of_files = [](const BlobReference& layer) { return matches_any({"", "*tar*"}, layer.mediaType); };
  return document.config && std::ranges::all_of(document.layers, is_of_files) &&
         matches_any({"", "*.image.config.v1+json", "*.container.image.v1+json", "application/octet-stream"},
                     document.config->mediaType);
}

Strings tags_of(const BlobReference& entry) {
  Strings tags;
  for (const char* key : {"org.opencontainers.image.ref.name", "io.containerd.image.name"})
    append(tags, tokens(value_or_empty(entry.annotations, key)));
  return tags;
}

StartSettings start_settings(const Json& config) {
  StartSettings settings{parse_assignments(field<Strings>(config, "/config/Env")),
                         field<std::string>(config, "/config/User"), field<std::string>(config, "/config/WorkingDir"),
                         field<Strings>(config, "/config/Entrypoint")};
  // ENTRYPOINT [""] takes back that of the base image.
  if (settings.command == Strings{""}) settings.command.clear();
  append(settings.command, field<Strings>(config, "/config/Cmd"));
  return settings;
}

class Finder {
 public:
  Finder(Store& store, const ImageChoice& choice) : store_(store), choice_(choice) {}

  Candidate find() {
    bool is_image = false;
    // Docker's index.json can omit images that its manifest.json lists.
    for (const char* name : {"index.json", "manifest.json"}) {
      if (!store_.document(name)) continue;
      const Json top = read_document(store_, name, "");
      if (top.is_array()) {
        add_classic(top, is_image);
      } else {
        add_oci(decode<OciDocument>(top), {}, 0);
      }
      is_image = true;
    }
    if (!is_image) reject("it has neither index.json nor manifest.json, so it is no image");
    return choose();
  }

 private:
  void add_classic(const Json& images, bool is_beside_index) {
    for (const Json& image : images) {
      const auto config = field<std::string>(image, "/Config");
      if (is_beside_index && !fits(decode<Platform>(read_document(store_, config, "")), choice_.platform)) continue;
      const std::string stem = file_name(config).substr(0, file_name(config).find('.'));
      add({field<Strings>(image, "/RepoTags"), config, stem.size() == 64 ? "sha256:" + stem : "",
           mapped(field<Strings>(image, "/Layers"), [](const std::string& name) { return LayerReference{name}; })});
    }
  }

  void add(const Candidate& candidate) {
    Candidate* same = first_with(found_, &Candidate::config_name, candidate.config_name);
    if (same == nullptr) same = &found_.emplace_back(candidate);
    for (const auto& tag : candidate.tags) add_once(same->tags, tag);
  }

  // Of one image's builds for a platform the first counts, and one that any processor runs goes before amd64/v3.
  std::vector<BlobReference> fitting_entries(const OciDocument& index) {
    std::vector<BlobReference> entries = filtered(index.manifests, std::not_fn(is_attachment));
    std::ranges::stable_partition(entries, [](const BlobReference& entry) {
      return !entry.platform || matches_any({"", "v1"}, entry.platform->variant);
    });
    std::vector<BlobReference> fitting;
    std::set<Strings> taken;
    for (const BlobReference& entry : entries) {
      if (entry.platform && !fits(*entry.platform, choice_.platform)) {
        add_once(other_platforms_, entry.platform->spelling());
      } else if (!entry.platform || taken.insert(tags_of(entry)).second) {
        fitting.push_back(entry);
      }
    }
    return fitting;
  }

  void add_oci(const OciDocument& document, const Strings& tags, int depth) {
    if (depth > 4 || ++manifests_ > kMostManifests)
      reject("its indexes nest too deeply, or hold more than {} manifests", kMostManifests);
    if (describes_image(document)) {
      const auto reference = [](const BlobReference& blob) {
        return LayerReference{blob_name(blob.digest), blob.digest, blob.size};
      };
      add({tags, blob_name(document.config->digest), document.config->digest, mapped(document.layers, reference)});
    }
    for (const BlobReference& entry : fitting_entries(document)) {
      Strings own_tags = tags;
      append(own_tags, tags_of(entry));
      add_oci(decode<OciDocument>(read_document(store_, blob_name(entry.digest), entry.digest)), own_tags, depth + 1);
    }
  }

  Candidate choose() const {
    if (found_.empty())
      reject("it has no image for {}{}", join(choice_.platform, "/"),
             other_platforms_.empty() ? "" : ". --platform can choose " + join(other_platforms_));
    const auto is_meant = [&](const Candidate& one) {
      return choice_.tag.empty() || std::ranges::any_of(one.tags, [&](const std::string& tag) {
               return matches_any({choice_.tag, "*/" + choice_.tag, "*:" + choice_.tag}, tag);
             });
    };
    const auto meant = filtered(found_, is_meant);
    if (meant.size() == 1) return meant.front();
    Strings tags;
    for (const Candidate& one : found_) append(tags, one.tags);
    reject("it holds {}; choose one with SOURCE:TAG. Its tags are: {}", count_of(found_.size(), "image"), join(tags));
  }

  Store& store_;
  const ImageChoice& choice_;
  std::vector<Candidate> found_;
  Strings other_platforms_;
  size_t manifests_ = 0;
};

}  // namespace

Manifest read_manifest(Store& store, const ImageChoice& choice) {
  Candidate image = Finder(store, choice).find();
  const Json config = read_document(store, image.config_name, image.config_digest);
  const auto platform = decode<Platform>(config);
  // An index has already chosen the variant, which a configuration need not repeat.
  if (!platform.architecture.empty() && !fits(platform, {choice.platform[0], choice.platform[1]}))
    reject("it is built for {0}, not {1}. Build it with --platform {1}, or judge it with --platform {0}",
           platform.spelling(), join(choice.platform, "/"));
  const auto diff_ids = field<Strings>(config, "/rootfs/diff_ids");
  if (image.layers.size() > kMostLayers) reject("it has more than {} layers", kMostLayers);
  if (diff_ids.size() != image.layers.size())
    reject("its manifest has {}, and its configuration {}", count_of(image.layers.size(), "layer"), diff_ids.size());
  Manifest manifest{platform.spelling(), start_settings(config), {}, std::move(image.layers)};
  for (size_t i = 0; i < diff_ids.size(); ++i) manifest.layers[i].diff_id = diff_ids[i];
  size_t layer = 0;
  for (const HistoryEntry& entry : field<std::vector<HistoryEntry>>(config, "/history")) {
    manifest.steps.push_back(entry.created_by);
    if (!entry.empty_layer && layer < manifest.layers.size()) manifest.layers[layer++].step = entry.created_by;
  }
  return manifest;
}

}  // namespace rocmcheck
