#include "workloads/operators/reproducer.h"

#include "base/json_codec.h"
#include "base/lists.h"
#include "catalog/error_bands.h"

namespace rocmcheck {
namespace {

constexpr std::string_view kPreamble = R"python(import sys
import torch

torch.manual_seed(0)
torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
DEVICE = {}


def place(values, strides, device):
    """Keeps the layout. The CPU works in float64."""
    if device == "cpu" and values.is_floating_point():
        values = values.double()
    if not strides:
        return values.clone().to(device)
    storage = values.new_zeros(1 + sum((n - 1) * s for n, s in zip(values.shape, strides)))
    storage.as_strided(values.shape, strides).copy_(values)
    return storage.to(device).as_strided(values.shape, strides)


)python";

constexpr std::string_view kAgainstCpu = R"python(

for attempt in range(10):
    for actual, exact in zip(run(DEVICE), run("cpu")):
        actual, exact = actual.detach().cpu().double(), exact.detach().double()
        error = ((actual - exact).abs().max() / (exact.abs().max().item() or 1)).item()
        if not error <= {:.3g}:
            sys.exit(f"wrong on {{DEVICE}}: off by {{error:.3g}} of the largest value (torch {{torch.__version__}})")
print("right")
)python";

constexpr std::string_view kAgainstMoments = R"python(

first, second = (run(DEVICE)[0].cpu().double() for _ in range(2))
error = max(abs(first.mean().item() - {0}), abs(first.std().item() - {1})) / {1}
if not error <= {2:.3g} or torch.equal(first, second):
    sys.exit(f"wrong on {{DEVICE}}: mean {{first.mean():.3g}}, deviation {{first.std():.3g}} (torch {{torch.__version__}})")
print("right")
)python";

// Numbers the tensors as it meets them.
class PythonSpeller {
 public:
  std::string operator()(std::monostate /*none*/) const { return "None"; }
  std::string operator()(bool truth) const { return truth ? "True" : "False"; }
  std::string operator()(TensorSlot /*slot*/) { return text("x{}", tensors_++); }
  std::string operator()(DType dtype) const { return "torch." + name_of(dtype); }
  std::string operator()(const TorchDevice& /*device*/) const { return "device"; }
  std::string operator()(const Values& list) {
    return text("[{}]", join(mapped(list, [&](const Value& item) { return std::visit(*this, item.held); })));
  }
  // Python writes numbers and text as JSON does.
  std::string operator()(const auto& plain) const { return spell_values({{plain}}); }

 private:
  int tensors_ = 0;
};

std::string backend_lines(const std::string& chosen) {
  if (chosen.empty()) return {};
  std::string source;
  for (const std::string_view backend : {"flash", "mem_efficient", "math"}) {
    const std::string_view otherwise = backend == "math" ? "device == \"cpu\"" : "False";
    source += text("    torch.backends.cuda.enable_{}_sdp({})\n", backend, backend == chosen ? "True" : otherwise);
  }
  // Left on, it can take the case in place of the faulty back end. Older releases lack the switch.
  return source +
         "    if hasattr(torch.backends.cuda, \"enable_cudnn_sdp\"):\n"
         "        torch.backends.cuda.enable_cudnn_sdp(False)\n";
}

std::string call_lines(const Call& call) {
  const std::string arguments = PythonSpeller()(call.arguments);
  return backend_lines(call.attention_backend) +
         text(
             "    operator = torch.ops.aten.{}{}\n"
             "    results = operator(**{{p.name: value for p, value in zip(operator._schema.arguments, {})}})\n"
             "    results = results if isinstance(results, tuple) else (results,)\n"
             "    results = [one for one in (*results, {}) if one is not None]\n",
             call.name, has_text(call.name, ".") ? "" : ".default", arguments,
             join(mapped(call.updated, [](size_t place) { return text("x{}", place); })));
}

std::string return_line(const OperatorCase& operation, Phase phase) {
  if (phase != Phase::backward) return "    return results\n";
  Strings leaves;
  for (size_t i = 0; i < operation.inputs.size(); ++i) {
    if (operation.inputs[i].differentiated) leaves.push_back(text("x{}", i));
  }
  return text(
      "    torch.manual_seed(1)\n"
      "    upstream = place(torch.randn(results[0].shape).to(torch.{}), [], device)\n"
      "    return torch.autograd.grad(results[0], [{}], upstream)\n",
      name_of(operation.dtype()), join(leaves));
}

}  // namespace

std::string reproducer_for(const OperatorCase& operation, const OperatorResult& result, double bound_factor,
                           const TorchDevice& device) {
  std::string script =
      text("# {} ({}, {}) goes wrong.\n", result.operator_, name_of(result.phase), name_of(result.dtype));
  script += text(kPreamble, dump_json(device.str()));
  std::string body;
  Strings names;
  for (const Input& input : operation.inputs) {
    const size_t i = names.size();
    names.push_back(text("x{}", i));
    script += text("shape = [{}]\ninput{} = ({}).to(torch.{})\n", join(input.values.sizes), i, input.recipe,
                   name_of(input.values.dtype));
    body += text("    x{0} = place(input{0}, [{1}], device){2}\n", i, join(input.values.strides),
                 input.differentiated ? ".requires_grad_()" : "");
  }
  body += result.phase == Phase::copy ? text("    return [{}]\n", join(names))
                                      : call_lines(operation.call) + return_line(operation, result.phase);
  script += "\n\ndef run(device):\n" + body;
  // A crash measured no tolerance.
  const double limit = result.mishap ? 0.1 : wrong_above(result.bound * bound_factor);
  if (const auto& moments = operation.draws_from)
    return script + text(kAgainstMoments, moments->mean, moments->deviation, limit);
  return script + text(kAgainstCpu, result.phase == Phase::copy ? 0.0 : limit);
}

}  // namespace rocmcheck
