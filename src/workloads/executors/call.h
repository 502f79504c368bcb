#pragma once

#include <variant>

#include "model/operators.h"
#include "model/torch_device.h"

// A call of an ATen operator, apart from the tensors that it is given.
namespace rocmcheck {

// Stands for the next of the call's tensors.
struct TensorSlot {};

struct Value;
using Values = std::vector<Value>;

// One argument. The empty one is None.
struct Value {
  std::variant<std::monostate, bool, int64_t, double, std::string, TensorSlot, DType, TorchDevice, Values> held;
};

struct Call {
  std::string name;  // With its overload, as in "add.Tensor".
  Values arguments;
  std::string attention_backend;
  std::vector<size_t> updated;  // Which of its tensors it changes without returning them. They count as results too.

  std::string base_name() const { return name.substr(0, name.find('.')); }
  OperatorName aten_name() const { return OperatorName("aten::" + base_name()); }
  bool is_in_place() const { return base_name().ends_with('_') || !updated.empty(); }
};

// As the executors read them and configs/operators/ writes them: JSON joined by commas, with "$" for each tensor.
std::string spell_values(const Values& values);
// Throws BadInput.
Values parse_values(std::string_view spelling);

}  // namespace rocmcheck
