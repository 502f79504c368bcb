#include "kernels/scan_file.h"

#include "base/lists.h"
#include "kernels/bundles.h"
#include "kernels/code_object.h"
#include "kernels/kpack.h"
#include "kernels/pe_file.h"

namespace rocmcheck {
namespace {

constexpr uint64_t kWrapperSize = 24;
constexpr uint64_t kBundleAlignment = 4096;

// A linked PE file cuts section names to eight bytes.
const Section* find_section(const std::vector<Section>& sections, std::string_view in_elf, std::string_view in_pe) {
  return first_where(sections, [&](const Section& section) { return section.name == in_elf || section.name == in_pe; });
}

void scan_host_binary(const Host& host, const Bytes& file, const std::vector<Section>& sections,
                      const ScanOptions& options, Inventory& inventory) {
  const auto content = [&](const Section& section) { return file.slice(section.offset, section.size, section.name); };
  const Section* wrappers = find_section(sections, ".hipFatBinSegment", ".hipFatB");
  const uint64_t registered = wrappers == nullptr || !wrappers->in_file ? 0 : content(*wrappers).size() / kWrapperSize;
  const Section* bundles = find_section(sections, ".hip_fatbin", ".hip_fat");
  if (const Section* reference = find_section(sections, ".rocm_kpack_ref", ".kpackrf")) {
    inventory.format = CodeFormat::kpack_reference;
    inventory.bundles = std::max<uint64_t>(registered, 1);
    follow_kpack_reference(host, content(*reference), options, inventory);
  } else if (bundles != nullptr && bundles->in_file) {
    inventory.format = CodeFormat::bundles;
    const uint64_t longest_gap = read_bundles(content(*bundles), options, inventory);
    // With -fgpu-rdc several wrappers share a bundle, so a shortfall is damage only beside a blanked stretch.
    if (inventory.bundles == 0 || (inventory.bundles < registered && longest_gap >= kBundleAlignment)) {
      reject("corrupt: it registers {} and holds {}", count_of(registered, "bundle"), inventory.bundles);
    }
  }
}

bool is_64_bit_elf(const Bytes& file) { return file.starts_with(text("{}\x02\x01", kElfMagic)); }

Inventory scan(const Host& host, const std::string& path, const ScanOptions& options) {
  const Bytes file(or_reject(host.open(path)));
  Inventory inventory{.path = path};
  if (const std::string header = file.peek(0, kCodeObjectHeaderSize); is_code_object(header)) {
    inventory.format = CodeFormat::code_object;
    BundleEntry entry{.code = read_code_object(header, file.size(), std::nullopt), .bytes = file.size()};
    if (options.hostcall) entry.needs_hostcall = file.holds(kHostcallMarker);
    add_bundle(inventory, {entry});
  } else if (starts_with_bundle(file)) {
    inventory.format = CodeFormat::bundles;
    read_bundles(file, options, inventory);
  } else if (file.starts_with(kKpackMagic)) {
    inventory.format = CodeFormat::kpack;
    read_kpack_archive(file, options, inventory);
  } else if (is_64_bit_elf(file)) {
    scan_host_binary(host, file, elf_sections(file), options, inventory);
  } else if (is_pe_file(file)) {
    scan_host_binary(host, file, pe_sections(file), options, inventory);
  }
  return inventory;
}

}  // namespace

Inventory scan_file(const Host& host, const std::string& path, const ScanOptions& options) {
  auto inventory = parsing(path, [&] { return scan(host, path, options); });
  return inventory ? std::move(*inventory) : Inventory{.path = path, .error = inventory.error().message};
}

}  // namespace rocmcheck
