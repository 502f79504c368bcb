#include <ATen/EmptyTensor.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <ATen/ops/_reshape_alias_native.h>
#include <ATen/ops/as_strided_native.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/unfold_native.h>
#include <ATen/ops/view_as_complex_native.h>
#include <ATen/ops/view_as_real_native.h>
#include <ATen/ops/view_native.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <c10/core/impl/alloc_cpu.h>
#include <dlfcn.h>
#include <torch/library.h>
#include <torch/version.h>

#include <cstring>
#include <sstream>

#include "standin.h"

// It is built against 1.13 and 2.14.
#if TORCH_VERSION_MAJOR >= 2
#define CONST_BEFORE_2
#else
#define CONST_BEFORE_2 const
#endif

namespace at {

struct CUDAHooks final : CUDAHooksInterface {
  explicit CUDAHooks(CUDAHooksArgs /*unused*/) {}
  bool hasCUDA() const override { return true; }
#if TORCH_VERSION_MAJOR >= 2
  void init() const override {}
  bool hasPrimaryContext(c10::DeviceIndex /*device*/) const override { return true; }
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return true; }
#else
  void initCUDA() const override {}
  bool hasPrimaryContext(int64_t /*device*/) const override { return true; }
#endif
};
REGISTER_CUDA_HOOKS(CUDAHooks);

}  // namespace at

namespace standin {
namespace {

constexpr auto kType = c10::DeviceType::CUDA;

template <class T>
using Optional = decltype(c10::make_optional(std::declval<T>()));

thread_local c10::DeviceIndex current_device = 0;

std::vector<std::string> targets_from_hip(const std::string& path) {
  constexpr size_t kArchOffset = 396;  // In the 5.x layout, which this symbol keeps.
  void* hip = dlopen(path.c_str(), RTLD_NOW);
  TORCH_CHECK(hip != nullptr, dlerror());
  int count = 0;
  reinterpret_cast<int (*)(int*)>(dlsym(hip, "hipGetDeviceCount"))(&count);
  std::vector<std::string> targets;
  for (int device = 0; device < count; ++device) {
    std::vector<char> properties(8192);
    reinterpret_cast<int (*)(void*, int)>(dlsym(hip, "hipGetDeviceProperties"))(properties.data(), device);
    targets.emplace_back(&properties[kArchOffset]);
  }
  return targets;
}

const std::vector<std::string>& devices() {
  static const auto targets = [] {
    if (setting("HIP_VISIBLE_DEVICES") == "-1") return std::vector<std::string>();
    if (!setting("STANDIN_HIP").empty()) return targets_from_hip(setting("STANDIN_HIP"));
    return std::vector<std::string>(setting("STANDIN_DEVICES").empty() ? 1 : std::stoul(setting("STANDIN_DEVICES")),
                                    "gfx1030");
  }();
  return targets;
}

size_t capacity() {
  static const size_t bytes =
      setting("STANDIN_MEMORY").empty() ? size_t{2} << 30U : std::stoul(setting("STANDIN_MEMORY"));
  return bytes;
}

struct Memory {
  std::mutex mutex;
  std::map<void*, size_t> sizes;
  // As in a caching allocator, a freed block keeps its contents and is the next of its size to be handed out.
  std::map<size_t, std::vector<std::string>> freed_contents;
  std::map<const void*, std::string> inherited_contents;
  size_t used = 0;
};

Memory& memory() {
  static auto* const instance = new Memory;
  return *instance;
}

void release(void* data) {
  static const bool keeps_contents = has_fault("stale");
  const std::scoped_lock lock(memory().mutex);
  const size_t size = memory().sizes.extract(data).mapped();
  memory().used -= size;
  memory().inherited_contents.erase(data);
  if (keeps_contents) memory().freed_contents[size].emplace_back(static_cast<const char*>(data), size);
  c10::free_cpu(data);
}

struct Allocator final : c10::Allocator {
  c10::DataPtr allocate(size_t size) CONST_BEFORE_2 override {
    TORCH_CHECK(static_cast<size_t>(current_device) < devices().size(),
                devices().empty() ? "No HIP GPUs are available" : "HIP error: invalid device ordinal");
    const std::scoped_lock lock(memory().mutex);
    TORCH_CHECK(memory().used + size <= capacity(), "HIP out of memory. Tried to allocate ", size, " bytes");
    void* data = c10::alloc_cpu(size + 1);
    memory().used += memory().sizes[data] = size;
    if (auto& freed = memory().freed_contents[size]; !freed.empty()) {
      memory().inherited_contents[data] = std::move(freed.back());
      freed.pop_back();
    }
    return {data, data, &release, c10::Device(kType, current_device)};
  }
#if TORCH_VERSION_MAJOR >= 2
  void copy_data(void* to, const void* from, size_t size) const override { std::memcpy(to, from, size); }
#endif
} allocator;

struct Guard final : c10::impl::DeviceGuardImplInterface {
  c10::DeviceType type() const override { return kType; }
  c10::Device getDevice() const override { return {kType, current_device}; }
  c10::Device exchangeDevice(c10::Device device) const override {
    return {kType, std::exchange(current_device, device.index())};
  }
  void setDevice(c10::Device device) const override { current_device = device.index(); }
  void uncheckedSetDevice(c10::Device device) const noexcept override { current_device = device.index(); }
  c10::Stream getStream(c10::Device device) const noexcept override {
    return c10::Stream(c10::Stream::DEFAULT, device);
  }
  c10::Stream exchangeStream(c10::Stream stream) const noexcept override { return stream; }
  c10::DeviceIndex deviceCount() const noexcept override { return static_cast<c10::DeviceIndex>(devices().size()); }
  void record(void** /*event*/, const c10::Stream& /*stream*/, c10::DeviceIndex /*device*/,
              c10::EventFlag /*flag*/) const override {}
  void block(void* /*event*/, const c10::Stream& /*stream*/) const override {}
};
const c10::impl::DeviceGuardImplRegistrar kGuard(kType, new Guard);

at::Tensor empty(c10::IntArrayRef sizes, Optional<at::ScalarType> dtype, Optional<at::Layout> /*layout*/,
                 Optional<at::Device> device, Optional<bool> /*pinned*/, Optional<at::MemoryFormat> format) {
  const c10::OptionalDeviceGuard guard(device);
  return at::detail::empty_generic(sizes, &allocator, c10::DispatchKeySet(c10::DispatchKey::CUDA),
                                   c10::dtype_or_default(dtype), format);
}

at::Tensor empty_strided(c10::IntArrayRef sizes, c10::IntArrayRef strides, Optional<at::ScalarType> dtype,
                         Optional<at::Layout> /*layout*/, Optional<at::Device> device, Optional<bool> /*pinned*/) {
  const c10::OptionalDeviceGuard guard(device);
  return at::detail::empty_strided_generic(sizes, strides, &allocator, c10::DispatchKeySet(c10::DispatchKey::CUDA),
                                           c10::dtype_or_default(dtype));
}

// The contents are kept only where the storage is large enough already.
const at::Tensor& resize(const at::Tensor& tensor, c10::IntArrayRef sizes, Optional<at::MemoryFormat> format) {
  if (tensor.sizes() != sizes) {
    if (c10::multiply_integers(sizes) > tensor.numel())
      tensor.unsafeGetTensorImpl()->set_storage_keep_dtype(tensor.new_empty(sizes).storage());
    tensor.unsafeGetTensorImpl()->set_sizes_contiguous(sizes);
  }
  if (format) tensor.unsafeGetTensorImpl()->empty_tensor_restride(*format);
  return tensor;  // NOLINT(bugprone-return-const-ref-from-parameter): the operator's signature.
}

at::Tensor& copy(at::Tensor& to, const at::Tensor& from, bool /*non_blocking*/) {
  if (to.is_cpu()) raise_deferred_error();
  if (to.numel() == 0) return to;
  on_host(to).copy_(on_host(from));
  const char* within = to.device() == from.device() ? "copy" : "peer";
  const char* name = to.is_cpu() ? "download" : (from.is_cpu() ? "upload" : within);
  inject_faults({name, (from.is_cpu() ? to : from).device().index(), {from}}, {on_host(to)});
  return to;
}

at::Tensor as_strided(const at::Tensor& tensor, c10::IntArrayRef sizes, c10::IntArrayRef strides,
                      Optional<int64_t> offset) {
  return at::native::as_strided_tensorimpl(tensor, sizes, strides, offset);
}

at::Tensor view(const at::Tensor& tensor, c10::IntArrayRef sizes) { return at::native::view(tensor, sizes); }

at::Tensor reshape_alias(const at::Tensor& tensor, c10::IntArrayRef sizes, c10::IntArrayRef strides) {
  return at::native::_reshape_alias(tensor, sizes, strides);
}

}  // namespace

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::vector<std::string> split(const std::string& list, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(list);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::string target_of(int device) { return split(devices().at(static_cast<size_t>(device)), ':').front(); }

at::Tensor on_host(const at::Tensor& tensor) {
  if (tensor.is_cpu()) return tensor;
  return at::from_blob(
      tensor.data_ptr(), tensor.sizes(), tensor.strides(), [kept = tensor.storage()](void* /*data*/) {},
      at::TensorOptions().dtype(tensor.scalar_type()));
}

at::Tensor to_device(const at::Tensor& values, c10::Device device, at::ScalarType dtype) {
  const at::Tensor dense = values.is_non_overlapping_and_dense() ? values : values.contiguous();
  at::Tensor placed = empty_strided(dense.sizes(), dense.strides(), dtype, {}, device, {});
  if (placed.numel() > 0) on_host(placed).copy_(dense);
  return placed;
}

std::string inherited_contents(const at::Tensor& tensor) {
  const std::scoped_lock lock(memory().mutex);
  const auto found = memory().inherited_contents.find(tensor.data_ptr());
  std::string contents = found == memory().inherited_contents.end() ? "" : found->second;
  contents.resize(tensor.nbytes());
  return contents;
}

}  // namespace standin

TORCH_LIBRARY_IMPL(aten, CUDA, library) {
  library.impl("empty.memory_format", &standin::empty);
  library.impl("empty_strided", &standin::empty_strided);
  library.impl("resize_", &standin::resize);
  library.impl("copy_", &standin::copy);
  library.impl("as_strided", &standin::as_strided);
  library.impl("view", &standin::view);
  library.impl("_reshape_alias", &standin::reshape_alias);
  library.impl("unfold", &at::native::unfold);
  library.impl("view_as_real", &at::native::view_as_real);
  library.impl("view_as_complex", &at::native::view_as_complex);
}

// For torch.cuda, which torch_init.py answers from these.
extern "C" size_t standin_device_count() { return standin::devices().size(); }
extern "C" const char* standin_target(size_t device) { return standin::devices()[device].c_str(); }
extern "C" size_t standin_total_memory() { return standin::capacity(); }
extern "C" size_t standin_free_memory() { return standin::capacity() - standin::memory().used; }
extern "C" int standin_current_device() { return standin::Guard().getDevice().index(); }
extern "C" void standin_set_device(int device) { standin::current_device = static_cast<c10::DeviceIndex>(device); }
extern "C" bool standin_has_fault(const char* kind) { return standin::has_fault(kind); }
