#include "workloads/executors/executor.h"

#include "base/embedded.h"
#include "base/json_codec.h"
#include "base/lists.h"
#include "base/paths.h"
#include "catalog/operator_traits.h"
#include "model/software.h"
#include "os/interrupts.h"
#include "workloads/executors/reply.h"

namespace rocmcheck {
namespace {

constexpr int kCompileAllowance = 10;
constexpr int kMostChildren = 20;

// PyTorch's exception types differ between releases and between its two front ends; its wording is steadier.
MishapKind kind_of_error(const std::string& message) {
  const std::string said = lower(message);
  if (matches_any({"*out of memory*", "*outofmemory*", "*_status_alloc_failed*", "*statusallocfailed*",
                   "*can't allocate memory*"},
                  said)) {
    return MishapKind::out_of_memory;
  }
  const bool is_unavailable =
      matches_any({"*not implemented for '*", "*no available kernel*", "*no viable backend*", "*no such operator*",
                   "*could not run 'aten::*", "*is not supported on this device*"},
                  said);
  return is_unavailable ? MishapKind::unavailable : MishapKind::error;
}

Tensors at_least_one(Tensors results, const std::string& step) {
  if (results.empty() || results.front() == nullptr)
    throw ExecutorFailed{{MishapKind::error, step, "it returned no tensor"}};
  return results;
}

std::string ids_of(const Tensors& tensors) { return join(mapped(tensors, &RemoteTensor::id)); }

// MIOpen builds a kernel for each new shape, and TunableOp times every kernel for each new product.
std::string compiled_signature(const Call& call, const Tensors& inputs, const Environment& environment) {
  const bool may_multiply =
      has_trait(call.aten_name(), Trait::product) || has_trait(call.aten_name(), Trait::composite);
  const bool is_tuned = may_multiply && tunes_products(environment);
  if (!has_trait(call.aten_name(), Trait::builds_kernels) && !is_tuned) return {};
  const auto describe = [](const Tensor& input) { return name_of(input->dtype) + join(input->sizes); };
  return call.name + spell_values(call.arguments) + join(mapped(inputs, describe));
}

Command executor_command(Strings arguments, Command launch) {
  launch.arguments = std::move(arguments);
  // Several executors share the cores, and idle OpenMP threads would spin on them.
  launch.environment.try_emplace("OMP_WAIT_POLICY", "PASSIVE");
  return launch;
}

}  // namespace

bool tunes_products(const Environment& environment) {
  return value_of(environment, "PYTORCH_TUNABLEOP_ENABLED") == "1";
}

Command python_executor(const std::string& python, Command launch, bool prefers_rocblas) {
  const std::string script(embedded_file("src/workloads/executors/executor.py"));
  Strings arguments = python_command(python);
  append(arguments, {"-c", script, prefers_rocblas ? "rocblas" : "default"});
  return executor_command(std::move(arguments), std::move(launch));
}

Command libtorch_executor(const std::string& program, Command launch) {
  return executor_command({program}, std::move(launch));
}

Executor::Executor(Command command, TorchDevice device, Seconds limit)
    : command_(std::move(command)), device_(std::move(device)), limit_(limit) {
  // The stack of an import that hangs must be out before the child is killed.
  constexpr double kShareOfLimit = 0.8;
  command_.environment["ROCMCHECK_STACK_AFTER"] = text("{}", kShareOfLimit * limit.count());
  start();
}

void Executor::start() {
  auto child = Child::start(command_);
  if (child) child_ = std::move(*child);
  if (!child) start_error_ = child.error().message;
}

void Executor::drop_child() {
  child_.reset();
  version_.reset();
  compiled_.clear();
  ++lost_children_;
}

ExecutorReply Executor::exchange(const std::string& step, const std::string& fields, std::string_view payload,
                                 Seconds limit) {
  const std::string header =
      text(R"({{{}, "next_id": {}, "free": [{}]}})", fields, next_id_, join(std::exchange(freed_, {})));
  auto frame = child_->send(header, payload, limit) ? child_->receive(limit) : std::nullopt;
  auto answer = parsing("the executor", [&] { return parse_reply(std::move(frame).value_or(Frame{})); });
  if (!answer) {
    const Ending ending = child_->end();
    last_output_ = ending.output;
    drop_child();
    throw ExecutorFailed{Mishap::from_ending(ending, step, limit)};
  }
  if (answer->error) {
    const Strings said = lines(*answer->error + "\n(no message)");
    constexpr size_t kKeptColumns = 600;
    throw ExecutorFailed{
        {kind_of_error(*answer->error), step, shortened(said.front(), kKeptColumns), {}, answer->stack}};
  }
  next_id_ += answer->tensors.size();
  return std::move(*answer);
}

void Executor::make_ready(const std::string& step) {
  if (was_interrupted()) throw ExecutorFailed{{MishapKind::interrupted, step, "interrupted"}};
  if (child_ == nullptr && lost_children_ >= kMostChildren)
    throw ExecutorFailed{{MishapKind::crash, step, "PyTorch keeps dying"}};
  if (child_ == nullptr) start();
  if (child_ == nullptr) throw ExecutorFailed{{MishapKind::error, "starting", start_error_}};
  if (!version_) version_ = exchange("import torch", R"("do": "hello")", {}, limit_).version;
  last_step_ = step;
}

ExecutorReply Executor::ask(const std::string& step, const std::string& fields, std::string_view payload,
                            bool compiles) {
  make_ready(step);
  if (!compiles) return exchange(step, fields, payload, limit_);
  try {
    return exchange(step, fields, payload, limit_ * kCompileAllowance);
  } catch (ExecutorFailed& failed) {
    if (failed.mishap.kind == MishapKind::hang) failed.mishap.kind = MishapKind::slow_compile;
    throw;
  }
}

Tensors Executor::adopt(const ExecutorReply& reply) {
  return mapped(reply.tensors, [&](const std::optional<TensorInfo>& info) -> Tensor {
    if (!info) return nullptr;
    return {new RemoteTensor{this, info->id, info->dtype, info->sizes, info->requires_grad},
            [](const RemoteTensor* tensor) {
              tensor->executor->freed_.push_back(tensor->id);
              delete tensor;
            }};
  });
}

TorchListing Executor::describe() {
  TorchListing torch{.listing = {.library = command_.arguments.front()}};
  try {
    const ExecutorReply reply =
        ask("listing the devices", text(R"("do": "devices", "device": {})", dump_json(device_.str())));
    torch.listing.gpus = reply.gpus;
    torch.targets = reply.targets;
    torch.listing.version = version_.value_or("");
  } catch (const ExecutorFailed& failed) {
    torch.listing.mishap = failed.mishap;
  }
  return torch;
}

std::optional<Mishap> Executor::import_module(const std::string& module) {
  try {
    ask("import " + file_name(module), text(R"("do": "load", "module": {})", dump_json(module)));
    return std::nullopt;
  } catch (const ExecutorFailed& failed) {
    return failed.mishap;
  }
}

std::string Executor::finish() {
  if (child_ != nullptr) last_output_ = child_->end(Seconds(0)).output;
  drop_child();
  return last_output_;
}

std::optional<uint64_t> Executor::free_memory() {
  return ask("asking for free memory", text(R"("do": "memory", "device": {})", dump_json(device_.str()))).free_bytes;
}

Tensor Executor::put(const HostTensor& values) {
  const std::string fields =
      text(R"("do": "put", "device": {}, "dtype": "{}", "sizes": [{}], "strides": [{}])", dump_json(device_.str()),
           name_of(values.dtype), join(values.sizes), join(values.strides));
  return at_least_one(adopt(ask("aten::copy_", fields, values.bytes)), "aten::copy_").front();
}

void Executor::soil(const std::vector<size_t>& byte_counts) {
  if (byte_counts.empty()) return;
  ask("aten::copy_", text(R"("do": "soil", "device": {}, "sizes": [{}], "byte": {})", dump_json(device_.str()),
                          join(byte_counts), int{kSentinelByte}));
}

HostTensor Executor::get(const Tensor& tensor) {
  // Kernels run asynchronously, so a fault that shows in this copy is most likely the last operator's.
  auto values = ask(last_step_, text(R"("do": "get", "id": {})", tensor->id)).take_values();
  if (!values || values->sizes != tensor->sizes)
    throw ExecutorFailed{{MishapKind::error, "aten::copy_", "the copy has the wrong size"}};
  return std::move(*values);
}

Tensors Executor::call(const Call& call, const Tensors& inputs) {
  if (observer_ != nullptr) observer_->before_call(call, inputs);
  const std::string signature = compiled_signature(call, inputs, command_.environment);
  if (!has_text(compiling_graph_, signature) && std::ranges::any_of(inputs, &RemoteTensor::requires_grad))
    compiling_graph_ += signature;
  const std::string fields =
      text(R"("do": "call", "name": "{}", "arguments": [{}], "tensors": [{}], "attention": "{}", "updated": [{}])",
           call.name, spell_values(call.arguments), ids_of(inputs), call.attention_backend, join(call.updated));
  const bool compiles = !signature.empty() && compiled_.insert(signature).second;
  const std::string step = call.aten_name().str();
  Tensors results = at_least_one(adopt(ask(step, fields, {}, compiles)), step);
  if (observer_ != nullptr) observer_->after_call(results);
  return results;
}

Tensors Executor::run_script(std::string_view source, const std::string& expression, const std::string& step) {
  const std::string fields = text(R"("do": "script", "expression": {})", dump_json(expression));
  return at_least_one(adopt(ask(step, fields, source, true)), step);
}

std::string Executor::invoke(const std::string& file, const std::string& function, const std::string& keywords,
                             const std::string& step, Seconds limit) {
  make_ready(step);
  const std::string fields =
      text(R"("do": "invoke", "file": "{}", "function": "{}", "keywords": {})", file_name(file), function, keywords);
  return exchange(step, fields, embedded_file(file), limit).payload;
}

Tensor Executor::leaf(const Tensor& tensor) {
  return at_least_one(adopt(ask(last_step_, text(R"("do": "leaf", "id": {})", tensor->id))), last_step_).front();
}

Tensors Executor::gradients(const Tensor& output, const Tensor& upstream, const Tensors& inputs) {
  const std::string graph = std::exchange(compiling_graph_, {});
  const std::string fields = text(R"("do": "grad", "id": {}, "upstream": [{}], "tensors": [{}])", output->id,
                                  upstream ? ids_of({upstream}) : "", ids_of(inputs));
  const bool compiles = !graph.empty() && compiled_.insert("backward" + graph).second;
  Tensors results = adopt(ask("the backward pass", fields, {}, compiles));
  if (results.size() != inputs.size())
    throw ExecutorFailed{{MishapKind::error, last_step_, "it returned the wrong number of gradients"}};
  return results;
}

Tensors Executor::gradients_of_loss(const Tensor& loss, const Tensors& inputs) {
  if (observer_ != nullptr) observer_->before_backward(loss);
  return gradients(loss, nullptr, inputs);
}

}  // namespace rocmcheck
