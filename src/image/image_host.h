#pragma once

#include "host/host.h"
#include "image/layer.h"
#include "model/image.h"

namespace rocmcheck {

// The file tree that a runtime would make from an image's layers.
class ImageHost : public Host {
 public:
  // Lowest layer first. Throws BadInput.
  void apply(const Layer& layer);

  Result<std::string> read(const std::string& path) const override;
  Result<std::shared_ptr<const ByteSource>> open(const std::string& path) const override;
  Result<Strings> list(const std::string& path) const override;
  Result<FileInfo> stat(const std::string& path) const override;
  Result<std::string> read_link(const std::string& path) const override;
  std::optional<Inventory> ready_inventory(const std::string& path) const override;

  std::optional<FileOrigin> origin_of(const std::string& path) const;
  // ROCm's and PyTorch's libraries that a layer deleted, with that layer.
  const std::map<std::string, size_t>& removed_libraries() const { return removed_; }

 private:
  struct Node {
    std::map<std::string, Node, std::less<>> children;
    std::shared_ptr<const FileDigest> digest;  // A link's holds its target.
    uint64_t size = 0;
    uint32_t uid = 0;
    uint32_t gid = 0;
    uint16_t mode = 0755;
    TarType type = TarType::folder;
    uint16_t layer = 0;  // The last that wrote it, or anything in it.
    std::optional<uint16_t> replaced;
  };

  const Node* find_literally(std::string_view path) const;
  Result<const Node*> find(const std::string& path) const;
  std::string resolved_parent(const std::string& path) const;
  Node& make_folders(const std::string& path);
  void add(const LayerEntry& entry);
  void note_removal(const Node& node, const std::string& path);
  // Removes what lower layers put there. Gives whether nothing is left.
  bool prune(Node& node, const std::string& path);
  void white_out(const std::string& folder, const std::string& name);

  Node root_;
  uint16_t layers_ = 0;
  std::map<std::string, size_t> removed_;
};

}  // namespace rocmcheck
