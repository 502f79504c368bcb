// Runs ATen operators for rocmcheck in LibTorch. docs/architecture.md describes the protocol.
#include <ATen/Context.h>
#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/empty.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/version.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "os/channel.h"

namespace {

using Json = nlohmann::json;
using Sizes = std::vector<int64_t>;

const std::map<std::string, at::ScalarType> kDTypes = {
    {"float16", at::kHalf},   {"bfloat16", at::kBFloat16}, {"float32", at::kFloat},
    {"float64", at::kDouble}, {"bool", at::kBool},         {"uint8", at::kByte},
    {"int8", at::kChar},      {"int32", at::kInt},         {"int64", at::kLong}};

Json describe(uint64_t id, const at::Tensor& tensor) {
  if (!tensor.defined()) return nullptr;
  const auto dtype =
      std::ranges::find_if(kDTypes, [&](const auto& entry) { return entry.second == tensor.scalar_type(); });
  TORCH_CHECK(dtype != kDTypes.end(), "a result has the unexpected type ", tensor.scalar_type());
  return {{"id", id},
          {"dtype", dtype->first},
          {"sizes", tensor.sizes().vec()},
          {"strides", tensor.is_contiguous() ? Sizes{} : tensor.strides().vec()},
          {"requires_grad", tensor.requires_grad()}};
}

// An empty name allows them all.
void choose_attention_backend([[maybe_unused]] const std::string& name) {
#if TORCH_VERSION_MAJOR >= 2
  at::globalContext().setSDPUseFlash(name.empty() || name == "flash");
  at::globalContext().setSDPUseMemEfficient(name.empty() || name == "mem_efficient");
  at::globalContext().setSDPUseMath(name.empty() || name == "math");
#endif
#if TORCH_VERSION_MAJOR * 100 + TORCH_VERSION_MINOR >= 205
  at::globalContext().setSDPUseCuDNN(name.empty());
  at::globalContext().setSDPUseOverrideable(name.empty());
#endif
}

// A boxed call converts nothing, so each value takes the type that the schema states.
c10::IValue boxed(const Json& literal, const c10::TypePtr& type, std::vector<at::Tensor>& inputs) {
  if (literal.is_null()) return {};
  if (const auto optional = type->cast<c10::OptionalType>()) return boxed(literal, optional->getElementType(), inputs);
  if (literal.is_array()) {
    const auto element = type->expectRef<c10::ListType>().getElementType();
    c10::impl::GenericList list(element->kind() == c10::TypeKind::SymIntType ? c10::IntType::get() : element);
    for (const Json& item : literal) list.push_back(boxed(item, element, inputs));
    return list;
  }
  if (literal == "$") {
    at::Tensor first = inputs.at(0);
    inputs.erase(inputs.begin());
    return first;
  }
  if (literal.contains("dtype")) return kDTypes.at(literal["dtype"]);
  if (literal.contains("device")) return at::Device(literal["device"].get<std::string>());
  if (literal.is_string()) return literal.get<std::string>();
  if (literal.is_boolean()) return literal.get<bool>();
  if (literal.is_number_float() || type->kind() == c10::TypeKind::FloatType) return literal.get<double>();
  return literal.get<int64_t>();
}

class Executor {
 public:
  Json answer(const Json& request, std::string& payload) {
    for (const uint64_t id : request["free"]) tensors_.erase(id);
    const std::string received = std::exchange(payload, {});
    const std::string action = request["do"];
    if (action == "hello") return {{"version", TORCH_VERSION}};
    if (action == "put") return keep(request, {put(request, received)});
    if (action == "soil") return soil(request);
    if (action == "get") return get(request, payload);
    if (action == "call") return keep(request, call(request));
    if (action == "script") return {{"error", "It takes Python, and this is LibTorch"}};
    if (action == "leaf") return keep(request, {tensors_.at(request["id"]).detach().requires_grad_()});
    if (action == "grad") {
      return keep(request, torch::autograd::grad({tensors_.at(request["id"])}, named(request["tensors"]),
                                                 named(request["upstream"]), true, false, true));
    }
    // LibTorch's device-neutral interface has a count of devices, and neither their properties nor their free memory.
    const bool lists_gpus =
        action == "devices" && request["device"].get<std::string>().starts_with("cuda") && at::hasCUDA();
    const auto count = lists_gpus ? c10::impl::getDeviceGuardImpl(at::kCUDA)->deviceCount() : 0;
    return {{"gpus", std::vector<Json>(static_cast<size_t>(count), Json::object())}};
  }

 private:
  static at::Tensor put(const Json& request, const std::string& bytes) {
    const Sizes sizes = request["sizes"];
    const Sizes strides = request["strides"];
    const at::Device device(request["device"].get<std::string>());
    const at::Tensor values = at::empty(sizes, kDTypes.at(request["dtype"]));
    std::memcpy(values.data_ptr(), bytes.data(), std::min(bytes.size(), values.nbytes()));
    if (strides.empty()) return values.to(device);
    // The layout is made on the CPU, so that no kernel of the device under test has a hand in it.
    int64_t span = 1;
    for (size_t i = 0; i < sizes.size(); ++i) span += (sizes[i] - 1) * strides[i];
    const at::Tensor storage = values.new_zeros({span});
    storage.as_strided(sizes, strides).copy_(values);
    return storage.to(device).as_strided(sizes, strides);
  }

  // The blocks are filled on the CPU, and all alive at once, as the results that take their places will be.
  static Json soil(const Json& request) {
    std::vector<at::Tensor> blocks;
    for (const int64_t size : request["sizes"]) {
      const at::Tensor block = at::empty({size}, at::kByte).fill_(request["byte"].get<int>());
      blocks.push_back(block.to(at::Device(request["device"].get<std::string>())));
    }
    return Json::object();
  }

  Json get(const Json& request, std::string& payload) const {
    const at::Tensor& tensor = tensors_.at(request["id"]);
    const at::Tensor values = tensor.detach().cpu().contiguous();
    payload.assign(static_cast<const char*>(values.data_ptr()), values.nbytes());
    return {{"tensors", Json::array({describe(request["id"], tensor)})}};
  }

  std::vector<at::Tensor> call(const Json& request) const {
    const std::string name = request["name"];
    const size_t dot = name.find('.');
    const auto handle = c10::Dispatcher::singleton().findSchema(
        {"aten::" + name.substr(0, dot), dot == std::string::npos ? "" : name.substr(dot + 1)});
    TORCH_CHECK(handle && request["arguments"].size() <= handle->schema().arguments().size(),
                "no such operator in this PyTorch: aten::", name);
    auto inputs = named(request["tensors"]);
    torch::jit::Stack stack;
    for (const c10::Argument& parameter : handle->schema().arguments()) {
      const bool is_given = stack.size() < request["arguments"].size();
      stack.push_back(is_given ? boxed(request["arguments"][stack.size()], parameter.type(), inputs)
                               : parameter.default_value().value());
    }
    choose_attention_backend(request["attention"]);
    handle->callBoxed(&stack);
    std::vector<at::Tensor> results;
    results.reserve(stack.size());
    for (const c10::IValue& result : stack) {
      const auto tensors = result.isTensorList() ? result.toTensorVector() : std::vector{result.toTensor()};
      results.insert(results.end(), tensors.begin(), tensors.end());
    }
    for (const size_t place : request["updated"]) results.push_back(tensors_.at(request["tensors"].at(place)));
    return results;
  }

  std::vector<at::Tensor> named(const Json& ids) const {
    std::vector<at::Tensor> found;
    for (const uint64_t id : ids) found.push_back(tensors_.at(id));
    return found;
  }

  Json keep(const Json& request, const std::vector<at::Tensor>& results) {
    uint64_t id = request["next_id"];
    Json described = Json::array();
    for (const at::Tensor& result : results) {
      described.push_back(describe(id, result));
      tensors_[id++] = result;
    }
    return {{"tensors", described}};
  }

  std::map<uint64_t, at::Tensor> tensors_;
};

void serve() {
  // TF32 rounds products to ten bits, which would look like a fault.
  at::globalContext().setAllowTF32CuBLAS(false);
  at::globalContext().setAllowTF32CuDNN(false);
  Executor executor;
  while (auto frame = rocmcheck::receive_from_parent()) {
    Json reply;
    try {
      reply = executor.answer(Json::parse(frame->header), frame->payload);
    } catch (const std::exception& error) {
      reply = {{"error", error.what()}};
    }
    rocmcheck::send_to_parent(reply.dump(-1, ' ', false, Json::error_handler_t::replace), frame->payload);
  }
  // GPU libraries can hang in their exit handlers.
  std::_Exit(0);
}

}  // namespace

int main() { serve(); }  // NOLINT(bugprone-exception-escape): the parent reports the abort and its message.
