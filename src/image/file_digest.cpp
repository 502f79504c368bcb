#include "image/file_digest.h"

#include <elf.h>

#include <deque>

#include "formats/elf_file.h"
#include "formats/elf_symbols.h"
#include "formats/shell_script.h"
#include "image/streams.h"
#include "kernels/bundles.h"
#include "kernels/code_object.h"
#include "kernels/kpack.h"
#include "kernels/scan_file.h"
#include "model/library_names.h"

namespace rocmcheck {
namespace {

// The dynamic strings lie near the start of a library, or near its end once patchelf has moved them.
constexpr uint64_t kHead = 20 << 20;
constexpr uint64_t kTail = 20 << 20;
constexpr uint64_t kWindow = 4 << 20;
constexpr uint64_t kLargestText = 16 << 20;

constexpr uint64_t kLargestScript = 64 << 10;
const Strings kTextFiles = {"*/torch/version.py",  "*/torch/_rocm_init.py", "*.dist-info/METADATA",
                            "*.dist-info/RECORD",  "*.dist-info/INSTALLER", "*/PKG-INFO",
                            "*/requires.txt",      "*/top_level.txt",       "*/__editable__*_finder.py",
                            "*/ld-linux*.so.?",    "*/ld-2.*.so",           "*/ld.so.cache",
                            "/etc/ld.so.preload",  "*/pyvenv.cfg",          "*-packages/*.pth",
                            "*/os-release",        "/etc/passwd",           "/etc/group",
                            "*/ld.so.conf*",       "/var/lib/dpkg/status",  "*/.info/version",
                            "*/share/hip/version", "*/build-version",       "*/conda-meta/state"};
// What a container's start may source. A .env file is left out, since its secrets would end up in the cache.
const Strings kScriptFiles = {"*.sh", "*/.bashrc", "*/.profile", "*/.bash_profile", "/etc/profile"};

std::string read_pieces(const Pieces& pieces, uint64_t offset, size_t count) {
  std::string bytes;
  while (bytes.size() < count) {
    const uint64_t at = offset + bytes.size();
    const auto after = pieces.upper_bound(at);
    if (after == pieces.begin() || at - std::prev(after)->first >= std::prev(after)->second.size())
      reject("a part of it that streamed past is needed");
    bytes.append(std::prev(after)->second, at - std::prev(after)->first, count - bytes.size());
  }
  return bytes;
}

// Joins pieces that overlap.
void add_piece(Pieces& pieces, uint64_t offset, std::string bytes) {
  auto next = pieces.upper_bound(offset);
  if (next != pieces.begin() && std::prev(next)->first + std::prev(next)->second.size() >= offset) --next;
  while (next != pieces.end() && next->first <= offset + bytes.size()) {
    const auto& [start, known] = *next;
    if (start + known.size() > offset + bytes.size()) bytes.append(known, offset + bytes.size() - start);
    if (start < offset) bytes.insert(0, known, 0, offset - start);
    offset = std::min(offset, start);
    next = pieces.erase(next);
  }
  pieces[offset] = std::move(bytes);
}

class KeptFile : public ByteSource {
 public:
  KeptFile(std::shared_ptr<const FileDigest> digest, uint64_t size) : digest_(std::move(digest)), size_(size) {}
  uint64_t size() const override { return size_; }
  std::string read(uint64_t offset, size_t count) const override { return read_pieces(digest_->pieces, offset, count); }

 private:
  std::shared_ptr<const FileDigest> digest_;
  uint64_t size_;
};

// Random access to a file as it streams past: to its head, its tail, one chosen range, and the latest bytes.
class PassingFile : public ByteSource {
 public:
  PassingFile(Chunks content, uint64_t size) : content_(std::move(content)), size_(size) {}

  uint64_t size() const override { return size_; }
  void hold(uint64_t offset, uint64_t count) { held_ = {offset, offset + std::min(count, kWindow)}; }
  void record_reads(Pieces* record) { record_ = record; }

  // A bad stream is no property of the file, so it must get past the scanners, which catch BadInput.
  void check_stream() const {
    if (stream_failure_) std::rethrow_exception(stream_failure_);
  }

  std::string read(uint64_t offset, size_t count) const override {
    while (arrived_ < offset + count) receive(offset);
    std::string bytes = read_pieces(pieces_, offset, count);
    if (record_ != nullptr && count > 0) add_piece(*record_, offset, bytes);
    return bytes;
  }

 private:
  void receive(uint64_t wanted_from) const {
    check_stream();
    std::string_view chunk;
    try {
      chunk = content_();
      if (chunk.empty()) reject("truncated: a file ends early");
    } catch (...) {
      stream_failure_ = std::current_exception();
      throw;
    }
    const uint64_t start = std::exchange(arrived_, arrived_ + chunk.size());
    const bool stays = start < kHead || arrived_ + kTail > size_ || (start < held_.second && arrived_ > held_.first);
    std::string& piece = pieces_[start];
    for (; !passing_.empty() && passing_.front().second + kWindow < wanted_from; passing_.pop_front()) {
      piece = std::move(pieces_.extract(passing_.front().first).mapped());
    }
    piece.assign(chunk);
    if (!stays) passing_.emplace_back(start, arrived_);
  }

  Chunks content_;
  uint64_t size_;
  std::pair<uint64_t, uint64_t> held_;
  Pieces* record_ = nullptr;
  mutable Pieces pieces_;
  mutable std::deque<std::pair<uint64_t, uint64_t>> passing_;
  mutable uint64_t arrived_ = 0;
  mutable std::exception_ptr stream_failure_;
};

void hold_dynamic_segment(const Bytes& file, PassingFile& passing) {
  const auto header = file.get<Elf64_Ehdr>(0, "the ELF header");
  if (header.e_phoff > kHead) return;
  for (const auto& segment : file.get_all<Elf64_Phdr>(header.e_phoff, header.e_phnum, "the program headers")) {
    if (segment.p_type == PT_DYNAMIC) passing.hold(segment.p_offset, segment.p_filesz);
  }
}

// The probes' own readers run here once, and what they read is what is kept.
std::optional<Inventory> digest_library(const std::string& path, const Bytes& file, PassingFile& passing,
                                        Pieces& kept) {
  hold_dynamic_segment(file, passing);
  const NotedBundles bundles = note_bundles(file);
  passing.record_reads(&kept);
  const Strings needed = parsing("", [&] { return elf_linking(file).needed; }).value_or(Strings{});
  if (is_torch_library(path) || std::ranges::any_of(needed, is_torch_library))
    (void)parsing("", [&] { return undefined_symbols(file); });
  passing.record_reads(nullptr);
  const auto sections = elf_sections(file);
  const Section* reference = kpack_reference_in(sections);
  if (reference == nullptr) return confirm_bundles(bundles, sections);
  passing.record_reads(&kept);
  elf_sections(file);
  file.read(reference->offset, reference->size, reference->name);
  file.peek(0, kCodeObjectHeaderSize);
  return std::nullopt;
}

std::optional<Inventory> digest_binary(const std::string& path, const Bytes& file, std::string_view head,
                                       PassingFile& passing, Pieces& kept) {
  if (head.starts_with(kElfMagic) && !is_code_object(head)) return digest_library(path, file, passing, kept);
  if (!head.starts_with(kKpackMagic)) return scan_gpu_file(file, {});
  passing.record_reads(&kept);
  scan_gpu_file(file, {});
  return std::nullopt;
}

// A link can give any file the name by which a probe reads it, so some are known by their content.
bool is_kept_whole(const TarEntry& entry, std::string_view head) {
  if (entry.size > kLargestScript) return false;
  const std::string_view first_line = head.substr(0, head.find('\n'));
  const bool is_for_shell = first_line.starts_with("#!") && has_text(first_line, "sh");
  const bool describes_torch = has_text(head, "__version__") && has_text(head, "cuda");
  return is_for_shell || describes_torch || matches_any(kScriptFiles, entry.path);
}

}  // namespace

std::shared_ptr<const FileDigest> digest_file(const TarEntry& entry, const Chunks& content) {
  if (entry.size == 0) return nullptr;
  const auto keep = [](std::string start) { return std::make_shared<FileDigest>(FileDigest{{{0, std::move(start)}}}); };
  if (entry.size <= kLargestText && matches_any(kTextFiles, entry.path)) return keep(read_all(content, kLargestText));
  const std::string_view first = content();
  Chunks whole = [&content, first, is_first = true]() mutable {
    return std::exchange(is_first, false) ? first : content();
  };
  // Most files are told by their first chunk, without copying it.
  std::string head(first.substr(0, kLongestScriptLine));
  if (head.size() < std::min<uint64_t>(entry.size, kLongestScriptLine)) whole = peeked(whole, kLongestScriptLine, head);
  if (!is_64_bit_elf(head) && !head.starts_with(kKpackMagic) && !starts_with_bundle(head)) {
    if (is_kept_whole(entry, head)) return keep(read_all(whole, kLargestScript));
    return head.starts_with("#!") ? keep(head) : nullptr;
  }
  head.resize(std::min<size_t>(head.size(), kCodeObjectHeaderSize));

  const auto passing = std::make_shared<PassingFile>(whole, entry.size);
  FileDigest digest{{{0, head}}};
  const auto inventory =
      parsing("", [&] { return digest_binary(entry.path, Bytes(passing), head, *passing, digest.pieces); });
  passing->check_stream();
  digest.inventory = inventory ? *inventory : Inventory{.error = inventory.error().message};
  return std::make_shared<FileDigest>(std::move(digest));
}

std::shared_ptr<const ByteSource> source_of(std::shared_ptr<const FileDigest> digest, uint64_t size) {
  return std::make_shared<KeptFile>(std::move(digest), size);
}

}  // namespace rocmcheck
