#include "formats/decompressor.h"
#include "host/host.h"
#include "image/store.h"
#include "image/streams.h"

namespace rocmcheck {
namespace {

constexpr size_t kMostMembers = 100'000;

std::string member_name(const std::string& path) {
  return resolve_links(path, [](const std::string&) -> Result<std::string> { return failure(Error{}); }).substr(1);
}

// docker save links a layer that repeats to its first copy.
class Links {
 public:
  void note(const TarEntry& entry) {
    if (matches_any({".dockerenv", "bin", "bin/*", "etc", "etc/*", "usr", "usr/*"}, member_name(entry.path))) {
      reject(
          "it is a root file system, as `docker export` writes, and no image. Use `docker save`, which keeps ENV, "
          "USER and ENTRYPOINT, or unpack it and name the folder");
    }
    if (++members_ > kMostMembers) reject("it has more than {} members, and is no image archive", kMostMembers);
    if (entry.type == TarType::symbolic_link)
      targets_[member_name(entry.path)] = member_name(path_in(parent_of(entry.path), entry.link));
    if (entry.type == TarType::hard_link) targets_[member_name(entry.path)] = member_name(entry.link);
  }

  std::string follow(const std::string& name) const {
    const std::string member = member_name(name);
    return targets_.contains(member) ? targets_.at(member) : member;
  }

 private:
  size_t members_ = 0;
  std::map<std::string, std::string> targets_;
};

using OpenMember = std::function<std::optional<Bytes>(const std::string&)>;

class SeekableStore : public Store {
 public:
  SeekableStore(OpenMember open, ReadProgress progress) : open_(std::move(open)), progress_(std::move(progress)) {}

  std::optional<std::string> document(const std::string& name) override {
    const auto member = open_(name);
    return member ? std::optional(read_all(chunks_of(*member), kLargestDocument)) : std::nullopt;
  }

  std::optional<uint64_t> size_of(const std::string& name) override {
    const auto member = open_(name);
    return member ? std::optional(member->size()) : std::nullopt;
  }

  std::shared_ptr<const Layer> layer(const std::string& name, uint64_t /*stated_size*/) override {
    const auto member = open_(name);
    return member ? std::make_shared<Layer>(read_layer(counted(chunks_of(*member), progress_), member->size()))
                  : nullptr;
  }

 private:
  OpenMember open_;
  ReadProgress progress_;
};

// The manifest may come last, so each member is told by its content. A bad one matters only if the manifest names it.
class StreamedStore : public Store {
 public:
  StreamedStore(const Chunks& stored, LayerCache* cache) : cache_(cache) {
    uint64_t stored_size = 0;
    uint64_t expanded_size = 0;
    const Chunks tar =
        watched(decompressed(watched(stored, [&](std::string_view chunk) { stored_size += chunk.size(); })),
                [&](std::string_view chunk) {
                  if ((expanded_size += chunk.size()) > expansion_limit(stored_size))
                    reject("it expands like a decompression bomb");
                });
    TarReader reader(tar);
    while (const auto entry = reader.next_entry()) {
      links_.note(*entry);
      if (entry->type == TarType::file) add(*entry, [&] { return reader.next_chunk(); });
    }
    drain(tar);
  }

  std::optional<std::string> document(const std::string& name) override {
    const auto found = documents_.find(links_.follow(name));
    return found == documents_.end() ? std::nullopt : std::optional(found->second);
  }

  std::optional<uint64_t> size_of(const std::string& /*name*/) override { return 0; }

  std::shared_ptr<const Layer> layer(const std::string& name, uint64_t /*stated_size*/) override {
    const auto found = layers_.find(links_.follow(name));
    return found == layers_.end() ? nullptr : or_reject(found->second);
  }

 private:
  void add(const TarEntry& entry, Chunks content) {
    constexpr size_t kMostDocumentBytes = 8 * kLargestDocument;
    std::string head;
    content = peeked(std::move(content), 2, head);
    if (entry.size <= kLargestDocument && matches_any({"{?", "[{", "[]", "[\n", "[ "}, head)) {
      if ((document_bytes_ += entry.size) > kMostDocumentBytes)
        reject("it has more than {} of manifests", byte_size(kMostDocumentBytes));
      documents_[member_name(entry.path)] = read_all(content, kLargestDocument);
      return;
    }
    // Most archives name a layer by its digest.
    const auto known =
        cache_ != nullptr ? cache_->find("sha256:" + split(file_name(entry.path), '.').front()) : nullptr;
    if (known) {
      layers_[member_name(entry.path)] = known;
      return;
    }
    layers_[member_name(entry.path)] =
        parsing("", [&] { return std::make_shared<const Layer>(read_layer(content, entry.size)); });
  }

  LayerCache* cache_;
  Links links_;
  size_t document_bytes_ = 0;
  std::map<std::string, std::string> documents_;
  std::map<std::string, Result<std::shared_ptr<const Layer>>> layers_;
};

// Reads the headers only.
OpenMember index_archive(const Bytes& archive) {
  uint64_t at = 0;
  std::string block;
  const auto next_block = [&]() -> std::string_view {
    block = archive.peek(at, 4096);
    at += block.size();
    return block;
  };
  const auto skip = [&](uint64_t count) {
    const uint64_t skipped = std::min(count, archive.size() - at);
    at += skipped;
    return skipped;
  };
  TarReader reader(next_block, skip);
  Links links;
  std::map<std::string, Bytes> members;
  while (const auto entry = reader.next_entry()) {
    links.note(*entry);
    if (entry->type == TarType::file)
      members.insert_or_assign(member_name(entry->path), archive.slice(reader.offset(), entry->size, entry->path));
  }
  return [links, members](const std::string& name) {
    const auto found = members.find(links.follow(name));
    return found == members.end() ? std::nullopt : std::optional(found->second);
  };
}

}  // namespace

Chunks counted(Chunks source, const ReadProgress& progress) {
  return watched(std::move(source), [on_read = progress.on_read](std::string_view chunk) { on_read(chunk.size()); });
}

std::unique_ptr<Store> folder_store(const std::string& folder, const ReadProgress& progress) {
  const std::shared_ptr<Host> files = or_reject(folder_host(folder));
  const auto open = [files](const std::string& name) -> std::optional<Bytes> {
    // skopeo's dir: transport names a blob by its digest alone.
    const std::string path = files->exists("/" + name) ? "/" + name : "/" + file_name(name);
    return files->exists(path) ? std::optional(Bytes(or_reject(files->open(path)))) : std::nullopt;
  };
  return std::make_unique<SeekableStore>(open, progress);
}

std::unique_ptr<Store> archive_store(const std::string& path, LayerCache* cache, const ReadProgress& progress) {
  const Bytes archive(or_reject(live_host()->open(path)));
  if (has_text(archive.peek(0, 64), "SIF_MAGIC"))
    reject(
        "it is a SIF image of Apptainer. Unpack it with `apptainer build --sandbox FOLDER FILE`, and name that folder");
  constexpr uint64_t kTarMagicOffset = 257;
  if (archive.peek(kTarMagicOffset, 5) == "ustar")
    return std::make_unique<SeekableStore>(index_archive(archive), progress);
  progress.on_expected(archive.size());
  return std::make_unique<StreamedStore>(counted(chunks_of(archive), progress), cache);
}

std::unique_ptr<Store> stream_store(InputStream stream, LayerCache* cache, const ReadProgress& progress) {
  return std::make_unique<StreamedStore>(counted(chunks_of_stream(std::move(stream)), progress), cache);
}

}  // namespace rocmcheck
