#include "image/image_host.h"

#include "base/lists.h"
#include "model/library_names.h"

namespace rocmcheck {
namespace {

constexpr std::string_view kWhiteout = ".wh.";
constexpr std::string_view kOpaque = ".wh..wh..opq";
constexpr size_t kDeepest = 256;

}  // namespace

// Null where the way is missing, or leads through a link.
const ImageHost::Node* ImageHost::find_literally(std::string_view path) const {
  const Node* node = &root_;
  for (size_t start = 1; start < path.size();) {
    const size_t end = std::min(path.find('/', start), path.size());
    const auto child = node->children.find(path.substr(start, end - start));
    if (child == node->children.end()) return nullptr;
    node = &child->second;
    start = end + 1;
  }
  return path.starts_with('/') ? node : nullptr;
}

Result<const ImageHost::Node*> ImageHost::find(const std::string& path) const {
  const Node* node = find_literally(path);
  if (node != nullptr && node->type != TarType::symbolic_link) return node;
  const std::string real = path.empty() ? "" : real_path(path);
  node = find_literally(real);
  if (node == nullptr) return system_failure(path, real.empty() && !path.empty() ? ELOOP : ENOENT);
  return node;
}

Result<std::string> ImageHost::read_link(const std::string& path) const {
  const Node* node = find_literally(path);
  if (node == nullptr || node->type != TarType::symbolic_link) return failure(Error{.system_code = EINVAL});
  return node->digest->pieces.at(0);
}

Result<FileInfo> ImageHost::stat(const std::string& path) const {
  return find(path).map([](const Node* node) {
    const FileType type = node->type == TarType::folder ? FileType::folder : FileType::other;
    return FileInfo{.type = node->type == TarType::file ? FileType::regular : type,
                    .mode = node->mode,
                    .uid = node->uid,
                    .gid = node->gid,
                    .size = node->size};
  });
}

Result<Strings> ImageHost::list(const std::string& path) const {
  return find(path).and_then([&](const Node* node) -> Result<Strings> {
    if (node->type != TarType::folder) return system_failure(path, ENOTDIR);
    return mapped(node->children, [](const auto& child) { return child.first; });
  });
}

Result<std::shared_ptr<const ByteSource>> ImageHost::open(const std::string& path) const {
  return find(path).and_then([&](const Node* node) -> Result<std::shared_ptr<const ByteSource>> {
    if (node->type == TarType::file && node->size == 0) return source_in_memory("");
    if (!node->digest) return failure("{}: it is of no kind that is read from an image", path);
    return source_of(node->digest, node->size);
  });
}

Result<std::string> ImageHost::read(const std::string& path) const {
  return open(path).and_then(
      [&](const auto& source) { return parsing(path, [&] { return source->read(0, source->size()); }); });
}

std::optional<Inventory> ImageHost::ready_inventory(const std::string& path) const {
  const auto node = find(path);
  if (!node) return std::nullopt;
  const auto& digest = (*node)->digest;
  // Only the first line of a script is there to be looked at.
  if (!digest || digest->pieces.at(0).starts_with("#!")) return Inventory{};
  return digest->inventory;
}

std::optional<FileOrigin> ImageHost::origin_of(const std::string& path) const {
  const auto node = find(path);
  return node ? std::optional(FileOrigin{(*node)->layer, (*node)->replaced}) : std::nullopt;
}

std::string ImageHost::resolved_parent(const std::string& path) const {
  std::string folder = parent_of(path);
  const Node* direct = find_literally(folder);
  if (direct == nullptr || direct->type == TarType::symbolic_link) folder = real_path(folder);
  if (folder.empty()) reject("{}: a loop of links leads to it", path);
  if (std::cmp_greater(std::ranges::count(folder, '/'), kDeepest))
    reject("a file lies more than {} folders deep", kDeepest);
  return folder;
}

ImageHost::Node& ImageHost::make_folders(const std::string& path) {
  Node* node = &root_;
  for (const auto& name : tokens(path, "/")) {
    node = &node->children[name];
    if (node->type != TarType::folder) reject("{}: a file stands where a folder should", path);
    node->layer = layers_;
  }
  return *node;
}

void ImageHost::note_removal(const Node& node, const std::string& path) {
  if (node.type == TarType::file && (is_rocm_library(path) || library_family(path) == "libtorch_hip"))
    removed_[path] = layers_;
  for (const auto& [name, child] : node.children) note_removal(child, path_in(path, name));
}

bool ImageHost::prune(Node& node, const std::string& path) {
  if (node.layer < layers_) {
    note_removal(node, path);
    return true;
  }
  for (auto child = node.children.begin(); child != node.children.end();) {
    child = prune(child->second, path_in(path, child->first)) ? node.children.erase(child) : std::next(child);
  }
  return false;
}

void ImageHost::white_out(const std::string& folder, const std::string& name) {
  const Node* existing = find_literally(folder);
  if (existing == nullptr || existing->type != TarType::folder) return;
  Node& parent = make_folders(folder);
  if (name == kOpaque) prune(parent, folder);
  const auto hidden = parent.children.find(name.substr(kWhiteout.size()));
  if (hidden != parent.children.end() && prune(hidden->second, path_in(folder, hidden->first)))
    parent.children.erase(hidden);
}

void ImageHost::add(const LayerEntry& entry) {
  const std::string folder = resolved_parent(entry.path);
  const std::string name = file_name(entry.path);
  if (name.starts_with(kWhiteout)) return white_out(folder, name);
  Node fresh{.digest = entry.digest,
             .size = entry.size,
             .uid = entry.uid,
             .gid = entry.gid,
             .mode = static_cast<uint16_t>(entry.mode),
             .type = entry.type};
  if (entry.type == TarType::symbolic_link) fresh.digest = std::make_shared<FileDigest>(FileDigest{{{0, entry.link}}});
  if (entry.type == TarType::hard_link) {
    const Node* target = find_literally(path_in(resolved_parent(entry.link), file_name(entry.link)));
    if (target == nullptr || target->type == TarType::folder)
      reject("{} is a hard link to {}, which is no file", entry.path, entry.link);
    fresh = *target;
  }
  const auto [place, is_new] = make_folders(folder).children.try_emplace(name);
  Node& node = place->second;
  if (fresh.type == TarType::folder) fresh.children = std::move(node.children);
  fresh.layer = layers_;
  fresh.replaced = is_new ? std::nullopt : std::optional(node.layer);
  node = std::move(fresh);
}

void ImageHost::apply(const Layer& layer) {
  root_.layer = layers_;
  for (const LayerEntry& entry : layer.entries) {
    if (entry.path != "/") add(entry);
  }
  ++layers_;
}

}  // namespace rocmcheck
