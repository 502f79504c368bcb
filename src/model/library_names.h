#pragma once

#include "base/paths.h"
#include "base/text.h"

// What the name of a library's file tells.
namespace rocmcheck {

bool is_dll(std::string_view path);

// "libamdhip64" for "/opt/rocm/lib/libamdhip64.so.6", and for "C:/ROCm/bin/amdhip64_7.dll" too.
std::string library_family(std::string_view path);

// Of Visual C++.
bool is_cpp_runtime(std::string_view path);

inline bool is_torch_library(std::string_view path) {
  const std::string family = library_family(path);
  return family == "libtorch" || family.starts_with("libtorch_") || family.starts_with("libc10");
}

inline bool is_rocm_library(std::string_view path) {
  return matches_any({"libamdhip64", "libhsa-runtime64", "libamd_comgr", "libhiprtc", "librocblas", "libhipblas",
                      "libhipblaslt", "libMIOpen", "librccl", "librocsolver", "librocsparse"},
                     library_family(path));
}

}  // namespace rocmcheck
