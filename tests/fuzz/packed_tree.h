#pragma once

#include <map>

#include "host/host.h"

namespace rocmcheck {

// Several files in one fuzz input. Each starts with "\n==> ", its path and a newline. "PATH -> TARGET" is a link.
class PackedTree : public Host {
 public:
  explicit PackedTree(std::string_view input);
  static PackedTree of_one_file(const std::string& path, std::string_view content);

  Result<std::string> read(const std::string& path) const override;
  Result<std::shared_ptr<const ByteSource>> open(const std::string& path) const override;
  Result<Strings> list(const std::string& path) const override;
  Result<FileInfo> stat(const std::string& path) const override;
  Result<std::string> read_link(const std::string& path) const override;

  const std::map<std::string, std::string>& files() const { return files_; }

 private:
  void add_parents(std::string path);

  std::map<std::string, std::string> files_;
  std::map<std::string, std::string> links_;
  std::map<std::string, Strings> folders_;
};

}  // namespace rocmcheck
