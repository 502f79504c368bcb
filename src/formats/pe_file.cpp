#include "formats/pe_file.h"

#include "base/lists.h"

namespace rocmcheck {
namespace {

constexpr uint64_t kHeaderPointerOffset = 0x3c;

struct FileHeader {
  uint32_t signature;
  uint16_t machine, section_count;
  uint32_t timestamp, symbol_table, symbol_count;
  uint16_t optional_header_size, characteristics;
};

struct SectionHeader {
  std::array<char, 8> name;
  uint32_t virtual_size, virtual_address, raw_size, raw_offset;
  std::array<uint32_t, 4> unused;
};

struct DataDirectory {
  uint32_t address, size;
};

struct ImportDescriptor {
  uint32_t lookup_table, timestamp, forwarder_chain, name, address_table;
};

struct ExportDirectory {
  std::array<uint32_t, 6> unused;
  uint32_t name_count, functions, names, ordinals;
};

enum class Directory : uint8_t { exports, imports, resources };

// Its tables point to each other by the addresses that they will have in memory.
class PeImage {
 public:
  explicit PeImage(const Bytes& file) : file_(file) {
    if (!is_pe_file(file)) reject("not a Windows program or DLL");
    const uint64_t at = file.get<uint32_t>(kHeaderPointerOffset, "the DOS header");
    header_ = file.get<FileHeader>(at, "the PE header");
    optional_header_ = at + sizeof header_;
    sections_ = file.get_all<SectionHeader>(optional_header_ + header_.optional_header_size, header_.section_count,
                                            "the section table");
    for (const SectionHeader& section : sections_) file.slice(section.raw_offset, section.raw_size, "a section");
  }

  const std::vector<SectionHeader>& sections() const { return sections_; }

  bool is_x64() const {
    constexpr uint16_t kX64 = 0x8664;
    constexpr uint16_t kWideHeader = 0x20b;
    return header_.machine == kX64 && optional<uint16_t>(0) == kWideHeader;
  }

  Version linker() const { return {optional<uint8_t>(2), optional<uint8_t>(3)}; }

  // Its address is 0 where there is none.
  DataDirectory directory(Directory which) const {
    constexpr uint64_t kCountOffset = 108;
    const auto index = static_cast<uint32_t>(which);
    if (!is_x64() || index >= optional<uint32_t>(kCountOffset)) return {};
    return optional<DataDirectory>(kCountOffset + sizeof(uint32_t) + (index * sizeof(DataDirectory)));
  }

  // From there to the end of its section.
  Bytes at(uint64_t address) const {
    for (const SectionHeader& section : sections_) {
      if (address >= section.virtual_address && address - section.virtual_address < section.raw_size)
        return file_.slice(section.raw_offset, section.raw_size, "a section")
            .from(address - section.virtual_address, "a table");
    }
    reject("corrupt: a table lies in no section");
  }

  // C++ names can be thousands of letters long, and few are.
  std::string name_at(uint64_t address) const {
    constexpr size_t kUsualLength = 256;
    constexpr size_t kLongest = 8192;
    const Bytes start = at(address);
    const std::string name = c_string(start.peek(0, kUsualLength));
    return name.size() < kUsualLength ? name : c_string(start.peek(0, kLongest));
  }

  std::vector<ImportDescriptor> import_descriptors() const {
    constexpr size_t kMost = 4096;
    std::vector<ImportDescriptor> descriptors;
    const uint32_t address = directory(Directory::imports).address;
    while (address != 0) {
      const auto next = at(address).get<ImportDescriptor>(descriptors.size() * sizeof(ImportDescriptor), "the imports");
      if (next.name == 0) break;
      if (descriptors.size() == kMost) reject("corrupt: it needs more than {} DLLs", kMost);
      descriptors.push_back(next);
    }
    return descriptors;
  }

 private:
  template <class T>
  T optional(uint64_t offset) const {
    return file_.get<T>(optional_header_ + offset, "the optional header");
  }

  Bytes file_;
  FileHeader header_{};
  uint64_t optional_header_ = 0;
  std::vector<SectionHeader> sections_;
};

// A DLL cannot export more.
constexpr size_t kMostPeSymbols = 1 << 16;

}  // namespace

bool is_pe_file(const Bytes& file) {
  if (!file.starts_with("MZ") || file.size() < kHeaderPointerOffset + sizeof(uint32_t)) return false;
  const auto at = file.get<uint32_t>(kHeaderPointerOffset, "the DOS header");
  return file.peek(at, 4) == std::string_view("PE\0\0", 4);
}

std::vector<Section> pe_sections(const Bytes& file) {
  return mapped(PeImage(file).sections(), [](const SectionHeader& section) {
    // The raw size is rounded up to the file's alignment; the virtual one is exact.
    return Section{c_string({section.name.data(), section.name.size()}), section.raw_offset,
                   std::min(section.raw_size, section.virtual_size), section.raw_size != 0};
  });
}

PeLinking pe_linking(const Bytes& file) {
  const PeImage image(file);
  return {image.is_x64(), image.linker(),
          mapped(image.import_descriptors(), [&](const ImportDescriptor& one) { return image.name_at(one.name); })};
}

SymbolNames pe_imports(const Bytes& file, const std::string& from) {
  constexpr uint64_t kByNumber = 1ULL << 63U;
  const PeImage image(file);
  SymbolNames names;
  size_t entries_left = 4 * kMostPeSymbols;
  for (const ImportDescriptor& descriptor : image.import_descriptors()) {
    if (!from.empty() && lower(image.name_at(descriptor.name)) != lower(from)) continue;
    const Bytes table = image.at(descriptor.lookup_table != 0 ? descriptor.lookup_table : descriptor.address_table);
    for (uint64_t offset = 0; const auto entry = table.get<uint64_t>(offset, "the imports");
         offset += sizeof(uint64_t)) {
      if (entries_left-- == 0) reject("corrupt: its imports do not end");
      // A hint of two bytes comes before the name.
      if ((entry & kByNumber) == 0) names.insert(image.name_at(entry + sizeof(uint16_t)));
    }
  }
  return names;
}

SymbolNames not_exported_by(const Bytes& file, SymbolNames wanted) {
  const PeImage image(file);
  const uint32_t address = image.directory(Directory::exports).address;
  if (address == 0 || wanted.empty()) return wanted;
  const auto exports = image.at(address).get<ExportDirectory>(0, "the exports");
  if (exports.name_count == 0) return wanted;
  if (exports.name_count > kMostPeSymbols) reject("corrupt: it exports {} names", exports.name_count);
  // They are sorted, and the loader searches them in this way too.
  const auto names = image.at(exports.names).get_all<uint32_t>(0, exports.name_count, "the exports");
  std::erase_if(wanted, [&](const std::string& name) {
    const auto found =
        std::partition_point(names.begin(), names.end(), [&](uint32_t one) { return image.name_at(one) < name; });
    return found != names.end() && image.name_at(*found) == name;
  });
  return wanted;
}

std::optional<Version> pe_file_version(const Bytes& file) {
  // VS_FIXEDFILEINFO starts with its signature and its own version.
  constexpr std::string_view kStart("\xbd\x04\xef\xfe\0\0\x01\0", 8);
  constexpr size_t kSearched = 1 << 20;
  const PeImage image(file);
  const DataDirectory resources = image.directory(Directory::resources);
  if (resources.address == 0) return std::nullopt;
  const Bytes content = image.at(resources.address);
  const size_t at = content.peek(0, std::min<size_t>(resources.size, kSearched)).find(kStart);
  if (at == std::string::npos) return std::nullopt;
  const auto parts = content.get<std::array<uint16_t, 4>>(at + kStart.size(), "the version");
  return Version{parts[1], parts[0], parts[3], parts[2]};
}

}  // namespace rocmcheck
