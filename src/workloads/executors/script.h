#pragma once

#include <string>

#include "base/json_codec.h"
#include "workloads/executors/executor.h"

namespace rocmcheck {

// An embedded Python file whose functions are called in an executor. Calls throw ExecutorFailed.
struct Script {
  Executor& executor;
  std::string file;

  template <class Answer = Json>
  Answer call(const std::string& function, const Json& keywords, const std::string& step, Seconds limit) const {
    const std::string said =
        executor.invoke(file, function, keywords.is_null() ? "{}" : dump_json(keywords), step, limit);
    auto answer = parsing("its answer", [&] {
      if constexpr (std::is_same_v<Answer, Json>) {
        return parse_json(said);
      } else {
        return decode<Answer>(parse_json(said));
      }
    });
    if (!answer) throw ExecutorFailed{{MishapKind::error, step, answer.error().message}};
    return std::move(*answer);
  }
};

}  // namespace rocmcheck
