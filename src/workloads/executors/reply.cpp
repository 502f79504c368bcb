#include "workloads/executors/reply.h"

#include "base/json_codec.h"

namespace rocmcheck {
namespace {

void check_layout(const TensorInfo& tensor) {
  constexpr int64_t kMostElements = int64_t{1} << 40;
  int64_t count = 1;
  for (const int64_t size : tensor.sizes) {
    if (size < 0 || size > kMostElements / count) reject("no tensor has the shape [{}]", join(tensor.sizes));
    count *= std::max<int64_t>(size, 1);
  }
  if (!tensor.strides.empty() && tensor.strides.size() != tensor.sizes.size())
    reject("the strides [{}] do not fit the shape [{}]", join(tensor.strides), join(tensor.sizes));
}

}  // namespace

std::optional<HostTensor> ExecutorReply::take_values() {
  if (tensors.size() != 1 || !tensors.front()) return std::nullopt;
  const TensorInfo& tensor = *tensors.front();
  if (payload.size() != element_count(tensor.sizes) * element_size(tensor.dtype)) return std::nullopt;
  return HostTensor{tensor.dtype, tensor.sizes, tensor.strides, std::move(payload)};
}

ExecutorReply parse_reply(Frame frame) {
  ExecutorReply reply{decode<ReplyHeader>(parse_json(frame.header)), std::move(frame.payload)};
  for (const auto& tensor : reply.tensors) {
    if (tensor) check_layout(*tensor);
  }
  return reply;
}

}  // namespace rocmcheck
