#pragma once

#include <set>

#include "base/lists.h"
#include "model/runtime.h"
#include "os/child.h"
#include "workloads/executors/call.h"
#include "workloads/tensors/host_tensor.h"

namespace rocmcheck {

class Executor;
struct ExecutorReply;

struct RemoteTensor {
  Executor* executor = nullptr;
  uint64_t id = 0;
  DType dtype = DType::float32;
  Sizes sizes;
  bool requires_grad = false;
};

// Freed in the child when the last copy goes, which must be before its executor does.
using Tensor = std::shared_ptr<const RemoteTensor>;
using Tensors = std::vector<Tensor>;

// One argument of an ATen operator, with the tensors that fill its slots. The empty one is None.
struct Argument {
  Value value;
  Tensors tensors;

  Argument() = default;
  Argument(const Tensor& tensor) : value{TensorSlot{}}, tensors{tensor} {}
  Argument(const Tensors& list) : value{Values(list.size(), {TensorSlot{}})}, tensors(list) {}
  Argument(const Sizes& list) : value{mapped(list, [](int64_t size) { return Value{size}; })} {}
  Argument(DType dtype) : value{dtype} {}
  Argument(const TorchDevice& device) : value{device} {}
  Argument(bool truth) : value{truth} {}
  Argument(std::integral auto number) : value{static_cast<int64_t>(number)} {}
  Argument(double number) : value{number} {}
};

// Fills memory, so that a result which no kernel wrote stands out. It is a number in every dtype.
constexpr char kSentinelByte = 0x5b;

// Sees what a model does.
class CallObserver {
 public:
  virtual ~CallObserver() = default;
  virtual void before_call(const Call& call, const Tensors& inputs) = 0;
  virtual void after_call(const Tensors& results) = 0;
  virtual void before_backward(const Tensor& loss) = 0;
};

struct ExecutorFailed {
  Mishap mishap;
};

struct TorchListing {
  Listing listing;
  Strings targets;
};

// Whether TunableOp is on.
bool tunes_products(const Environment& environment);

// The commands that serve a PyTorch, with the environment and user of `launch`.
Command python_executor(const std::string& python, Command launch, bool prefers_rocblas);
Command libtorch_executor(const std::string& program, Command launch);

// PyTorch in a child process. Requests throw ExecutorFailed; after one that ended the child, the next starts another.
class Executor {
 public:
  // Starts to load PyTorch at once, which does not yet touch a GPU.
  Executor(Command command, TorchDevice device, Seconds limit);

  const TorchDevice& device() const { return device_; }
  void use_device(TorchDevice device) { device_ = std::move(device); }
  void observe(CallObserver* observer) { observer_ = observer; }
  int lost_children() const { return lost_children_; }
  // For when an error has left the device's context unusable.
  void drop_child();

  // A failure is in the listing.
  TorchListing describe();
  // `module` may also be the path of a library. Only Python can do this.
  std::optional<Mishap> import_module(const std::string& module);
  std::optional<uint64_t> free_memory();
  // Ends the child, and gives the last of what it printed.
  std::string finish();

  Tensor put(const HostTensor& values);
  // Uploads blocks of these sizes, full of the sentinel, and frees them again.
  void soil(const std::vector<size_t>& byte_counts);
  HostTensor get(const Tensor& tensor);
  Tensors call(const Call& call, const Tensors& inputs);
  // Evaluates `expression` in that Python source. It may take as long as compiling does.
  Tensors run_script(std::string_view source, const std::string& expression, const std::string& step);
  // Calls a function of an embedded Python file, which keeps its state between calls. Both `keywords` and the answer
  // are JSON.
  std::string invoke(const std::string& file, const std::string& function, const std::string& keywords,
                     const std::string& step, Seconds limit);
  // The same memory, as the start of a graph.
  Tensor leaf(const Tensor& tensor);
  // `upstream` is null for a loss. The gradient of an unused input is null.
  Tensors gradients(const Tensor& output, const Tensor& upstream, const Tensors& inputs);
  Tensors gradients_of_loss(const Tensor& loss, const Tensors& inputs);

 private:
  void start();
  ExecutorReply ask(const std::string& step, const std::string& fields, std::string_view payload = {},
                    bool compiles = false);
  void make_ready(const std::string& step);
  ExecutorReply exchange(const std::string& step, const std::string& fields, std::string_view payload, Seconds limit);
  Tensors adopt(const ExecutorReply& reply);

  Command command_;
  TorchDevice device_;
  Seconds limit_;
  std::unique_ptr<Child> child_;
  std::string start_error_;
  std::optional<std::string> version_;  // Set once the child has loaded PyTorch.
  int lost_children_ = 0;
  uint64_t next_id_ = 0;
  std::vector<uint64_t> freed_;
  std::set<std::string> compiled_;
  std::string compiling_graph_;  // The convolutions since the last backward pass.
  std::string last_step_;
  std::string last_output_;
  CallObserver* observer_ = nullptr;
};

}  // namespace rocmcheck
