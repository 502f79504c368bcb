#include "kernels/kpack.h"

#include "base/json_codec.h"
#include "base/lists.h"
#include "formats/decompressor.h"
#include "kernels/code_object.h"

namespace rocmcheck {
namespace {

constexpr std::string_view kTargetPlaceholder = "@GFXARCH@";

struct PackedKernel {
  uint64_t ordinal = 0;
  uint64_t original_size = 0;
  ROCMCHECK_FIELDS(ordinal, original_size)
};

struct Blob {
  uint64_t offset = 0;
  uint64_t size = 0;
  ROCMCHECK_FIELDS(offset, size)
};

struct Contents {
  std::vector<TargetId> gfx_arches;
  std::map<std::string, std::map<std::string, PackedKernel>> toc;  // By "library#bundle", then by target.
  std::string compression_scheme;
  std::vector<Blob> blobs;
  uint64_t zstd_offset = 0;
  uint64_t zstd_size = 0;
  ROCMCHECK_FIELDS(gfx_arches, toc, compression_scheme, blobs, zstd_offset, zstd_size)
};

struct Reference {
  std::string kernel_name;
  Strings kpack_search_paths;
  ROCMCHECK_FIELDS(kernel_name, kpack_search_paths)
};

class Archive {
 public:
  Archive(Bytes file, const ScanOptions& options) : file_(std::move(file)) {
    if (!file_.starts_with(kKpackMagic)) reject("not a kpack archive");
    const auto version = file_.get<uint32_t>(4, "the header");
    if (version != 1) reject("the kpack format version {} is unknown", version);
    const Bytes table = file_.from(file_.get<uint64_t>(8, "the header"), "the table of contents");
    contents_ = decode<Contents>(parse_messagepack(table.read(0, table.size(), "the table of contents")));
    // Finding the frames means a read for each, all through the file.
    if (is_compressed()) file_.slice(contents_.zstd_offset, contents_.zstd_size, "the compressed kernels");
    if (is_compressed() && options.hostcall) locate_frames();
    for (const Blob& blob : contents_.blobs) file_.slice(blob.offset, blob.size, "a kernel");
  }

  const Contents& contents() const { return contents_; }

  std::optional<BundleEntry> find(const std::string& key, const TargetId& target, const ScanOptions& options) const {
    const auto bundle = contents_.toc.find(key);
    if (bundle == contents_.toc.end() || !bundle->second.contains(target.str())) return std::nullopt;
    const PackedKernel& kernel = bundle->second.at(target.str());
    if ((options.hostcall || !is_compressed()) && kernel.ordinal >= contents_.blobs.size())
      reject("corrupt: {} has no data", key);
    BundleEntry entry{.code = {target}, .bytes = kernel.original_size};
    if (options.hostcall) {
      const Blob& blob = contents_.blobs[kernel.ordinal];
      const Bytes stored = file_.slice(blob.offset, blob.size, key);
      const Bytes code = is_compressed() ? expanded(Compression::zstd, stored, kernel.original_size) : stored;
      entry.needs_hostcall = code.holds(kHostcallMarker);
    }
    return entry;
  }

 private:
  bool is_compressed() const { return contents_.compression_scheme == "zstd-per-kernel"; }

  void locate_frames() {
    const Bytes region = file_.slice(contents_.zstd_offset, contents_.zstd_size, "the compressed kernels");
    uint64_t at = sizeof(uint32_t);
    for (auto left = region.get<uint32_t>(0, "the compressed kernels"); left > 0; --left) {
      const auto size = region.get<uint32_t>(at, "the compressed kernels");
      if (size == 0) reject("corrupt: a compressed kernel is empty");
      contents_.blobs.push_back({contents_.zstd_offset + at + sizeof size, size});
      at += sizeof size + size;
    }
  }

  Bytes file_;
  Contents contents_;
};

Strings search_paths(const Reference& reference, const std::string& library, const Environment& environment) {
  const auto listed_in = [&](const char* variable) {
    const std::string list = value_or_empty(environment, variable);
    return has_drive(library) ? windows_path_list(list) : tokens(list, ":");
  };
  if (auto paths = listed_in("ROCM_KPACK_PATH"); !paths.empty()) return paths;
  Strings paths = listed_in("ROCM_KPACK_PATH_PREFIX");
  for (const auto& path : reference.kpack_search_paths) paths.push_back(path_in(parent_of(library), path));
  return paths;
}

// The archives behind one search path, each with the target that its name is made from, if it is.
std::vector<std::pair<std::string, std::string>> expand_search_path(const Host& host, const std::string& path) {
  const size_t at = path.find(kTargetPlaceholder);
  if (at == std::string::npos) return {{path, ""}};
  const std::string folder = parent_of(path.substr(0, at + 1));
  const std::string pattern = replace_all(path.substr(folder.size()), kTargetPlaceholder, "gfx*");
  const std::string after = path.substr(at + kTargetPlaceholder.size());
  const std::string ending = after.substr(0, after.find('/'));
  return mapped(host.glob_in(folder, pattern), [&](const std::string& archive) {
    const std::string name = archive.substr(at, archive.find('/', at) - at);
    return std::pair(archive, name.substr(0, name.size() - ending.size()));
  });
}

void add_packed_targets(const Archive& archive, const std::string& path, const std::string& named_for,
                        const std::string& library, const ScanOptions& options, Inventory& inventory) {
  for (const TargetId& target : archive.contents().gfx_arches) {
    // The loader opens only archives named for the device's own processor.
    if (!named_for.empty() && split(named_for, ':').front() != target.processor) continue;
    if (first_with(inventory.packed, &PackedTarget::target, target) != nullptr) continue;
    TargetTotal& total = total_of(inventory, target);
    for (size_t i = 0; i < inventory.bundles; ++i) {
      if (const auto entry = archive.find(text("{}#{}", library, i), target, options)) {
        ++total.bundles;
        total.bytes += entry->bytes;
        total.needs_hostcall = std::max(total.needs_hostcall, entry->needs_hostcall);
      }
    }
    inventory.packed.push_back({path, target, total.bundles});
  }
}

}  // namespace

void read_kpack_archive(const Bytes& archive, const ScanOptions& options, Inventory& inventory) {
  const Archive opened(archive, options);
  for (const auto& [key, targets] : opened.contents().toc) {
    std::vector<BundleEntry> entries;
    for (const TargetId& target : opened.contents().gfx_arches) {
      if (const auto entry = opened.find(key, target, options)) entries.push_back(*entry);
    }
    add_bundle(inventory, entries);
  }
}

void follow_kpack_reference(const Host& host, const Bytes& reference, const ScanOptions& options,
                            Inventory& inventory) {
  const auto marker = decode<Reference>(parse_messagepack(reference.read(0, reference.size(), "the kpack reference")));
  const std::string disabled = value_or_empty(options.environment, "ROCM_KPACK_DISABLE");
  if (!disabled.empty() && !disabled.starts_with('0')) {
    inventory.notes.emplace_back("ROCM_KPACK_DISABLE is set, so no archive is searched");
    return;
  }
  const Strings paths = search_paths(marker, host.real_path(inventory.path), options.environment);
  for (const auto& search_path : paths) {
    for (const auto& [path, named_for] : expand_search_path(host, search_path)) {
      if (!host.exists(path)) continue;
      const std::string real = host.real_path(path);
      const auto archive = parsing(real, [&] { return Archive(Bytes(or_reject(host.open(real))), options); });
      // The loader passes over an archive that it cannot read.
      if (!archive) inventory.notes.push_back(archive.error().message);
      if (archive) add_packed_targets(*archive, real, named_for, marker.kernel_name, options, inventory);
    }
  }
  if (inventory.packed.empty() && !inventory.notes.empty()) reject("{}", inventory.notes.front());
  if (inventory.packed.empty()) inventory.notes.push_back("no archive at " + join(paths));
}

}  // namespace rocmcheck
