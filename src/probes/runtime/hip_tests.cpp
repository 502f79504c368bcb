#include <bit>
#include <span>

#include "base/embedded.h"
#include "probes/runtime/in_child.h"
#include "probes/runtime/rocm_abi.h"

namespace rocmcheck {
namespace {

using Words = std::vector<uint32_t>;

constexpr uint32_t kSentinel = 0xdeadbeef;
constexpr uint32_t kThreads = 256;
constexpr uint32_t kBlocks = 4;
constexpr size_t kCount = size_t{kThreads} * kBlocks;

Words pattern(size_t count, uint32_t salt) {
  Words words(count);
  for (size_t i = 0; i < count; ++i) words[i] = (static_cast<uint32_t>(i) + (salt << 24U)) * 2654435761U >> 1U;
  return words;
}

void compare(std::span<const uint32_t> actual, const Words& expected, HostCheck& check) {
  check.total += expected.size();
  for (size_t i = 0; i < expected.size(); ++i) {
    if (actual[i] == expected[i]) continue;
    ++check.wrong;
    if (actual[i] == kSentinel) ++check.unwritten;
  }
}

// Never freed: the process ends with the test.
void* allocate(const Hip& hip, size_t words) {
  void* memory = nullptr;
  hip.call<rocm::HipMalloc>("hipMalloc", &memory, words * sizeof(uint32_t));
  return memory;
}

void upload(const Hip& hip, void* memory, const Words& words) {
  hip.call<rocm::HipMemcpy>("hipMemcpy", memory, words.data(), words.size() * sizeof(uint32_t), rocm::kHipHostToDevice);
}

Words download(const Hip& hip, const void* memory, size_t count) {
  Words words(count, kSentinel);
  hip.call<rocm::HipMemcpy>("hipMemcpy", words.data(), memory, count * sizeof(uint32_t), rocm::kHipDeviceToHost);
  return words;
}

// ROCm 5.2 has hiprtc inside HIP itself.
Result<std::string> compile(const Hip& hip, const RocmLibraries& libraries, const std::string& isa) {
  announce_step(kCompileStep);
  const auto hiprtc = libraries.hiprtc.empty() ? hip.library() : DynamicLibrary::load(libraries.hiprtc);
  if (!hiprtc) return failure(hiprtc.error());
  const auto create = hiprtc->find<rocm::HiprtcCreateProgram>("hiprtcCreateProgram");
  if (create == nullptr) return failure(Error{"this ROCm has no hiprtc", ENOENT});
  const std::string source(embedded_file("src/probes/runtime/probe_kernel.hip"));
  const std::string architecture = "--gpu-architecture=" + isa;
  std::vector<const char*> options = {architecture.c_str(), "-O2", "-std=c++17"};
  void* program = nullptr;
  int status = create(&program, source.c_str(), "probe.hip", 0, nullptr, nullptr);
  if (status != 0) return failure("hiprtcCreateProgram returned {}", status);
  status = hiprtc->get<rocm::HiprtcCompileProgram>("hiprtcCompileProgram")(program, static_cast<int>(options.size()),
                                                                           options.data());
  size_t size = 0;
  hiprtc->get<rocm::HiprtcGetSize>(status == 0 ? "hiprtcGetCodeSize" : "hiprtcGetProgramLogSize")(program, &size);
  std::string bytes(size, '\0');
  if (size > 0)
    hiprtc->get<rocm::HiprtcGetBytes>(status == 0 ? "hiprtcGetCode" : "hiprtcGetProgramLog")(program, bytes.data());
  if (status != 0) return failure("hiprtc returned {}: {}", status, split(bytes.c_str(), '\n').front());
  return bytes;
}

std::vector<std::pair<const char*, Words>> expected_results(const Words& input) {
  Words indexed(kCount);
  Words mirrored(kCount);
  Words floats(kCount);
  Words sums(kBlocks);
  for (uint32_t i = 0; i < kCount; ++i) {
    const auto x = static_cast<float>(input[i] % 1024);
    indexed[i] = (input[i] * 3) + i;
    mirrored[i] = input[i ^ (kThreads - 1)];
    floats[i] = std::bit_cast<uint32_t>((x * x * 0.25F) - x + 0.5F);
    sums[i / kThreads] += input[i];
  }
  return {{"indexing", indexed}, {"shared memory", mirrored}, {"float arithmetic", floats}, {"reduction", sums}};
}

}  // namespace

HipTest test_copies(const RocmLibraries& libraries, int device) {
  // HIP takes different paths for small, staged and pinned copies, and one known hang needs a second copy.
  constexpr uint32_t kRounds = 3;
  constexpr size_t kLargest = 4 << 20;
  const Hip hip(libraries);
  hip.call<rocm::HipSetDevice>("hipSetDevice", device);
  void* memory = allocate(hip, kLargest);
  HipTest test;
  for (const size_t count : {size_t{64}, size_t{100'000}, kLargest}) {
    HostCheck& check = test.results.emplace_back(HostCheck{.name = "copies of " + byte_size(count * sizeof(uint32_t))});
    for (uint32_t round = 0; round < kRounds; ++round) {
      const Words sent = pattern(count, round + static_cast<uint32_t>(test.results.size() * kRounds));
      upload(hip, memory, sent);
      compare(download(hip, memory, count), sent, check);
    }
  }
  return test;
}

HipTest test_kernel(const RocmLibraries& libraries, int device) {
  const Hip hip(libraries);
  hip.call<rocm::HipSetDevice>("hipSetDevice", device);
  const auto code = compile(hip, libraries, hip.isa_of(device).value_or(TargetId{}).str());
  if (!code) {
    const MishapKind kind = code.error().is_not_found() ? MishapKind::unavailable : MishapKind::error;
    return {.not_compiled = Mishap{kind, kCompileStep, code.error().message}};
  }
  void* module = nullptr;
  void* function = nullptr;
  hip.call<rocm::HipModuleLoadData>("hipModuleLoadData", &module, code->data());
  hip.call<rocm::HipModuleGetFunction>("hipModuleGetFunction", &function, module, "rocmcheck_probe");

  const Words input = pattern(kCount, 1);
  const Words sentinels((3 * kCount) + kBlocks, kSentinel);
  std::vector<void*> buffers = {allocate(hip, input.size()), allocate(hip, sentinels.size())};
  upload(hip, buffers[0], input);
  upload(hip, buffers[1], sentinels);
  // The older way to pass arguments, as one buffer between markers, is the one that every release supports.
  size_t size = buffers.size() * sizeof(void*);
  const auto marker = [](uintptr_t number) { return std::bit_cast<void*>(number); };
  std::vector<void*> extra = {marker(1), static_cast<void*>(buffers.data()), marker(2), &size, marker(3)};
  hip.call<rocm::HipModuleLaunchKernel>("hipModuleLaunchKernel", function, kBlocks, 1U, 1U, kThreads, 1U, 1U, 0U,
                                        nullptr, nullptr, extra.data());
  hip.call<rocm::HipDeviceSynchronize>("hipDeviceSynchronize");

  const Words output = download(hip, buffers[1], sentinels.size());
  HipTest test;
  for (const auto& [name, expected] : expected_results(input)) {
    const auto part = std::span(output).subspan(test.results.size() * kCount);
    compare(part, expected, test.results.emplace_back(HostCheck{.name = name}));
  }
  return test;
}

}  // namespace rocmcheck
