#include "image/manifest.h"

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
  std::optional<Platform> platform;
  std::optional<Environment> annotations;
  ROCMCHECK_FIELDS(digest, size, platform, annotations)
};

// An index has the first; a manifest the other two.
struct OciDocument {
  std::vector<BlobReference> manifests;
  std::optional<BlobReference> config;
  std::optional<std::vector<BlobReference>> layers;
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
  return document.contains(place) && !document[place].is_null() ? decode<T>(document[place], JsonPlace{}.at(pointer))
                                                                : T{};
}

std::string blob_name(const std::string& digest) {
  if (!digest.starts_with("sha256:") || digest.size() != 71 ||
      digest.find_first_not_of("0123456789abcdef", 7) != std::string::npos)
    reject("\"{}\" is no SHA-256 digest", digest);
  return "blobs/" + replace_all(digest, ":", "/");
}

Json read_document(Store& store, const std::string& name, const std::string& digest) {
  return or_reject(parsing(name, [&] {
    const auto content = store.document(name);
    if (!content) reject("this blob is missing");
    if (const std::string actual = "sha256:" + Sha256().add(*content).hex_digest();
        !digest.empty() && store.keeps_digests() && actual != digest)
      reject("its digest is {}", actual);
    return parse_json(*content);
  }));
}

bool fits(const Platform& platform, const Strings& wanted) {
  return platform.os == wanted[0] && platform.architecture == wanted[1] &&
         (wanted.size() < 3 || platform.variant == wanted[2]);
}

class Finder {
 public:
  Finder(Store& store, const ImageChoice& choice) : store_(store), choice_(choice) {}

  Candidate find() {
    const bool is_oci = store_.document("index.json").has_value();
    if (!is_oci && !store_.document("manifest.json"))
      reject("it has neither index.json nor manifest.json, so it is no image");
    const Json top = read_document(store_, is_oci ? "index.json" : "manifest.json", "");
    if (top.is_array()) add_classic(top);
    if (!top.is_array()) add_oci(decode<OciDocument>(top), {}, 0);
    return choose();
  }

 private:
  void add_classic(const Json& images) {
    for (const Json& image : images) {
      const auto config = field<std::string>(image, "/Config");
      const std::string stem = file_name(config).substr(0, file_name(config).find('.'));
      add({field<Strings>(image, "/RepoTags"), config, stem.size() == 64 ? "sha256:" + stem : "",
           mapped(field<Strings>(image, "/Layers"), [](const std::string& name) { return LayerReference{name}; })});
    }
  }

  void add(const Candidate& candidate) {
    Candidate* same = first_with(found_, &Candidate::config_name, candidate.config_name);
    if (same != nullptr) append(same->tags, candidate.tags);
    if (same == nullptr) found_.push_back(candidate);
  }

  void add_oci(const OciDocument& document, const Strings& tags, int depth) {
    if (depth > 4 || ++manifests_ > kMostManifests)
      reject("its indexes nest too deeply, or hold more than {} manifests", kMostManifests);
    if (document.config) {
      const auto reference = [](const BlobReference& blob) {
        return LayerReference{blob_name(blob.digest), blob.digest, blob.size};
      };
      add({tags, blob_name(document.config->digest), document.config->digest,
           mapped(document.layers.value_or(std::vector<BlobReference>{}), reference)});
    }
    for (const BlobReference& entry : document.manifests) {
      const Environment notes = entry.annotations.value_or(Environment{});
      const bool is_attestation = value_of(notes, "vnd.docker.reference.type") == "attestation-manifest" ||
                                  notes.contains("io.containerd.manifest.subject");
      if (is_attestation || (entry.platform && entry.platform->os == "unknown")) continue;
      if (entry.platform && !fits(*entry.platform, choice_.platform)) {
        add_once(other_platforms_, entry.platform->spelling());
        continue;
      }
      Strings own_tags = tags;
      for (const char* key : {"org.opencontainers.image.ref.name", "io.containerd.image.name"})
        append(own_tags, tokens(value_or_empty(notes, key)));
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
  if (choice.platform_is_given && !fits(platform, choice.platform))
    reject("it is built for {}, not {}", platform.spelling(), join(choice.platform, "/"));
  const auto diff_ids = field<Strings>(config, "/rootfs/diff_ids");
  if (image.layers.size() > kMostLayers) reject("it has more than {} layers", kMostLayers);
  if (diff_ids.size() != image.layers.size())
    reject("its manifest has {}, and its configuration {}", count_of(image.layers.size(), "layer"), diff_ids.size());
  Manifest manifest{
      platform.spelling(), parse_assignments(field<Strings>(config, "/config/Env")), {}, std::move(image.layers)};
  for (size_t i = 0; i < diff_ids.size(); ++i) manifest.layers[i].diff_id = diff_ids[i];
  size_t layer = 0;
  for (const HistoryEntry& entry : field<std::vector<HistoryEntry>>(config, "/history")) {
    manifest.steps.push_back(entry.created_by);
    if (!entry.empty_layer && layer < manifest.layers.size()) manifest.layers[layer++].step = entry.created_by;
  }
  return manifest;
}

}  // namespace rocmcheck
