#pragma once

#include "base/reflection.h"

// A line of a configuration file or a log.
namespace rocmcheck {

struct SourceLine {
  std::string path;
  int number = 0;
  std::string content;

  std::string str() const { return text("{}: {}", place(), content); }
  // A key of the registry has no lines.
  std::string place() const { return number == 0 ? path : text("{}:{}", path, number); }
  ROCMCHECK_FIELDS(path, number, content)
};

}  // namespace rocmcheck
