// Libraries that the loader would not find.
#include "catalog/libraries.h"

#include "checks/advice.h"
#include "checks/areas.h"
#include "checks/install_advice.h"
#include "checks/program_advice.h"
#include "checks/windows_advice.h"
#include "model/process.h"
#include "model/run.h"
#include "model/software.h"

namespace rocmcheck {
namespace {

std::string why_unseen(const Lookalike& other) {
  const std::string folder = parent_of(other.path);
  switch (other.why) {
    case Unseen::off_path:
      if (is_dll(other.path)) return text("{} exists, but Windows does not search its folder", other.path);
      return text("{} exists, but {} is in no RPATH, nor in LD_LIBRARY_PATH or the loader's cache", other.path, folder);
    case Unseen::stale_cache:
      return text("{} exists and ld.so.conf lists its folder, but the loader reads only ld.so.cache, which lacks it",
                  other.path);
    case Unseen::damaged:
      if (is_dll(other.path)) return text("{} exists, but is no 64-bit library", other.path);
      return text("{} exists, but is no 64-bit library, or is a link to nothing", other.path);
    case Unseen::other_version:
      break;
  }
  return text("Only another version is there: {}", other.path);
}

Advice show_folder_to_loader(const Context& context, const std::string& folder) {
  // A folder of one environment would shadow the system's libraries for every program.
  if (folder.starts_with("/opt/")) return {RebuildLoaderCache{folder}};
  Strings path = tokens(value_or_empty(context.environment, "LD_LIBRARY_PATH"), ":");
  path.push_back(folder);
  return change_variables(context, {.set = {{"LD_LIBRARY_PATH", join(path, ":")}}},
                          text("Put {} on the loader's path.", folder));
}

bool comes_with_rocm(const std::string& name) {
  return is_torch_library(name) ||
         matches_any({"libamd*", "libhsa*", "libhip*", "libroc*", "librccl*", "libMIOpen*"}, name);
}

Advice provide(const Context& context, const Library& lost, bool is_for_extension) {
  if (context.windows != nullptr) return provide_dll(context, lost);
  const auto& other = lost.lookalike;
  if (other && other->why == Unseen::stale_cache) return {RebuildLoaderCache{}};
  // A bundle that has lost a library must not borrow it from another release.
  const bool is_bundle = context.software.stack.ggml && !context.software.stack.ggml->search_path.empty();
  if (is_bundle && comes_with_rocm(lost.name)) return get_rocm_back_end(context);
  if (other && other->why == Unseen::off_path) return show_folder_to_loader(context, parent_of(other->path));
  if (!comes_with_rocm(lost.name))
    return {Manual{text("Install the package that provides {}.", lost.name), {}, {Need::root}}};
  if (is_for_extension)
    return {Manual{"Install the ROCm release that it was built for, or build it for the one that is here."}};
  const Software& software = context.software;
  if (!software.has_rocm_torch())
    return {Manual{text("Install the part of ROCm that provides {}.", lost.name), {}, {Need::root}}};
  const bool brings_own_rocm = software.stack.rocm && (software.stack.rocm->kind == InstallKind::wheel ||
                                                       software.stack.rocm->kind == InstallKind::pip);
  if (brings_own_rocm) return reinstall_pytorch(context);
  Advice advice = {
      Manual{text("This PyTorch relies on a whole ROCm {} in the system. Install that, or replace PyTorch with one "
                  "that brings its own:",
                  software.torch->rocm.value_or(Version{}))}};
  append(advice, install_pytorch(context));
  return advice;
}

Outcome cannot_be_found(const Context& context, Status status, const std::vector<Library>& missing,
                        bool is_for_extension) {
  const auto& other = missing.front().lookalike;
  const bool is_damaged_dll = other && other->why == Unseen::damaged && is_dll(other->path);
  Outcome found = outcome(status, "{} {}", missing.front().name, is_damaged_dll ? "is damaged" : "cannot be found");
  for (const Library& library : missing) {
    if (!library.needed_by.empty())
      found.evidence("{} needs {}", library.needed_by, library.name).about_file(library.needed_by);
    if (library.lookalike) found.evidence("{}", why_unseen(*library.lookalike));
    found.mentions.missing_libraries.push_back(library.name);
  }
  return found.fix(provide(context, missing.front(), is_for_extension));
}

std::vector<Library> missing_among(const std::vector<Library>& libraries) {
  // The Visual C++ runtime has a check of its own.
  return filtered(libraries,
                  [](const Library& library) { return library.path.empty() && !is_cpp_runtime(library.name); });
}

bool is_vital(const Library& unopened) {
  return std::ranges::any_of(
      opened_libraries(), [&](const OpenedLibrary& one) { return one.is_vital && contains(one.names, unopened.name); });
}

// HIP loads without what it opens later, and then merely lists no GPU.
bool did_list_gpus(const Context& context) {
  const auto& listing = context.software.has_rocm_torch() ? context.run.torch : context.run.hip;
  return listing && !listing->gpus.empty();
}

}  // namespace

Outcome check_rocm_libraries(const Context& context) {
  const Stack& stack = context.software.stack;
  if (stack.libraries.empty()) return not_applicable();
  const auto missing = missing_among(stack.libraries);
  if (!missing.empty() && !context.libraries_did_load()) return cannot_be_found(context, Status::fail, missing, false);
  const auto unopened = filtered(stack.unopened_libraries, is_vital);
  if (!unopened.empty() && !did_list_gpus(context)) return cannot_be_found(context, Status::fail, unopened, false);
  // An extension may load its dependencies by hand before it needs them.
  if (const auto of_extensions = missing_among(stack.extension_libraries); !of_extensions.empty())
    return cannot_be_found(context, context.image == nullptr ? Status::warn : Status::fail, of_extensions, true);
  if (!missing.empty()) return refuted(text("{} cannot be found", missing.front().name));
  return pass("All {} libraries can be found", stack.libraries.size());
}

Outcome check_loader_path(const Context& context) {
  const Stack& stack = context.software.stack;
  if (!stack.rocm || stack.extra_search_path.empty() || stack.rocm->kind != InstallKind::packages ||
      !context.process.is_readers())
    return not_applicable();
  if (stack.rocm->on_loader_path) return pass("The system's ROCm is on the loader's path");
  const std::string& folder = stack.rocm->library_folder;
  Outcome found =
      warn("Programs that bring no ROCm will not find {}", file_name(stack.hip.empty() ? stack.hsa : stack.hip));
  if (stack.rocm->is_configured)
    return found.evidence("ld.so.conf lists {}, but the loader reads only ld.so.cache, which lacks it", folder)
        .fix(Advice{RebuildLoaderCache{}});
  return found.evidence("{} is in neither ld.so.conf nor LD_LIBRARY_PATH", folder)
      .fix(Advice{RebuildLoaderCache{folder}});
}

}  // namespace rocmcheck
