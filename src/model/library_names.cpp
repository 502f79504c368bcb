#include "model/library_names.h"

namespace rocmcheck {
namespace {

// A DLL has its version in its name: amdhip64_7, amd_comgr0713, hiprtc0605.
std::string family_of_dll(std::string stem) {
  constexpr size_t kDigitsOfRelease = 4;
  const size_t digits = stem.find_last_not_of("0123456789") + 1;
  if (stem.size() - digits >= kDigitsOfRelease) {
    stem.erase(digits);
  } else if (digits > 0 && digits < stem.size() && stem[digits - 1] == '_') {
    stem.erase(digits - 1);
  }
  if (!stem.starts_with("lib")) stem.insert(0, "lib");
  return stem == "libmiopen" ? "libMIOpen" : stem;
}

}  // namespace

bool is_dll(std::string_view path) {
  constexpr std::string_view kExtension = ".dll";
  return path.size() > kExtension.size() && lower(path.substr(path.size() - kExtension.size())) == kExtension;
}

std::string library_family(std::string_view path) {
  const std::string name = file_name(path);
  if (is_dll(name)) return family_of_dll(lower(name.substr(0, name.rfind('.'))));
  return name.substr(0, name.find(".so"));
}

bool is_cpp_runtime(std::string_view path) {
  return matches_any({"vcruntime140*.dll", "msvcp140*.dll", "vcomp140.dll", "concrt140.dll"}, lower(file_name(path)));
}

}  // namespace rocmcheck
