// What can keep an application's DLLs from loading, or from finding their files, on Windows.

#include "catalog/windows.h"
#include "checks/advice.h"
#include "checks/areas.h"
#include "checks/faults.h"
#include "checks/install_advice.h"
#include "checks/program_advice.h"
#include "checks/review.h"
#include "checks/windows_advice.h"
#include "model/gpu.h"
#include "model/gpu_variables.h"
#include "model/platform.h"
#include "predict/coverage.h"

namespace rocmcheck {
namespace {

const WindowsSoftware& windows_software(const Context& context) {
  static const WindowsSoftware none;
  return context.software.windows ? *context.software.windows : none;
}

std::string with_file_version(const VersionedDll& dll) {
  return dll.version ? text("{}, version {}", dll.path, *dll.version) : dll.path;
}

// Messages are translated, so the number is what tells.
const Mishap* blocked_by_policy(const Context& context) {
  const Fault* fault = first_where(context.review->faults, [](const Fault& one) {
    return one.mishap && has_text(one.mishap->detail + join(one.mishap->output), "[WinError 4551]");
  });
  return fault == nullptr ? nullptr : &*fault->mishap;
}

// None of them may have run, and so one that passed must be among them.
bool has_passed_on_some_gpu(const Context& context, const CheckId& check) {
  return std::ranges::any_of(context.chosen, [&](GpuIndex gpu) {
    return prove(context.run, {check, gpu}, context.request.tolerances) == Proof::passed;
  });
}

}  // namespace

Outcome check_detour(const Context& context) {
  const Detour detour = windows_software(context).detour;
  if (detour == Detour::none) return not_applicable();
  const Torch& torch = context.software.torch.value();
  Outcome found =
      warn("PyTorch {} reaches the GPU through DirectML, which rocmcheck does not test", torch.version)
          .evidence("torch-directml is installed. It is no ROCm, and its device is privateuseone, not cuda");
  if (detour == Detour::zluda) {
    found = warn("PyTorch {} is a CUDA build that runs on ZLUDA, which rocmcheck does not test", torch.version)
                .evidence("NVIDIA's DLLs in {} are replaced by ones that call ROCm", torch.library_folder);
  }
  // Its application relies on that very build, so the new one gets an environment of its own.
  return found.fix(Advice{Alternative{"If it works, nothing needs to change. Otherwise:"}})
      .fix(install_pytorch_apart(context));
}

Outcome check_cpp_runtime(const Context& context) {
  const WindowsSoftware& windows = windows_software(context);
  const Library* lost = first_where(context.software.stack.libraries, [](const Library& library) {
    return library.path.empty() && is_cpp_runtime(library.name);
  });
  const MissingImport* lack =
      first_where(windows.missing_imports, [](const MissingImport& one) { return is_cpp_runtime(one.provider); });
  if ((lost != nullptr || lack != nullptr) && context.libraries_did_load())
    return refuted("the Visual C++ runtime would not do");
  if (lost != nullptr) {
    return fail("The Visual C++ runtime is {}", lost->lookalike ? "damaged" : "not installed")
        .evidence("{} needs {}", lost->needed_by, lost->name)
        .evidence_lines(lost->lookalike ? Strings{lost->lookalike->path + " is no 64-bit DLL"} : Strings{})
        .fix(repair_cpp_runtime());
  }
  const VersionedDll* library = first_where(
      windows.cpp_runtime, [](const VersionedDll& dll) { return lower(file_name(dll.path)) == "msvcp140.dll"; });
  // Installing the redistributable does not reach a copy that comes before it.
  const auto renew = [](const std::string& path) -> Advice {
    if (lower(parent_of(path)).ends_with("/system32")) return {repair_cpp_runtime()};
    return {Alternative{"Update the program that brought that copy. Or move it aside, so that Windows' is used."},
            MoveAside{{path}}, repair_cpp_runtime()};
  };
  if (lack != nullptr) {
    return fail("The Visual C++ runtime is too old")
        .evidence("{} needs {}, which {} lacks", lack->needed_by, lack->name, lack->provider)
        .fix(renew(lack->provider));
  }
  if (windows.cpp_runtime.empty()) return not_applicable();
  const Strings files = mapped(windows.cpp_runtime, with_file_version);
  // Code from 14.40 on crashes at its first mutex with an earlier library. Other linkers all claim to be 14.0.
  const Version first_new_mutex{14, 40};
  const bool is_older = library != nullptr && library->version && library->version < first_new_mutex;
  const bool is_proven = has_passed_on_some_gpu(context, "torch.device"_check);
  if (!is_older || is_proven) return pass("The Visual C++ runtime is there").evidence_lines(files);
  const bool is_needed = windows.newest_build && windows.newest_build->version >= first_new_mutex;
  if (!is_needed && context.review->faults.empty())
    return pass("The Visual C++ runtime is there").evidence_lines(files);
  Outcome found =
      warn("The Visual C++ runtime is old, which can crash newer DLLs or hide the GPU").evidence_lines(files);
  if (is_needed)
    found.evidence("{} was linked by Visual C++ {}", windows.newest_build->path, *windows.newest_build->version);
  return found.fix(renew(library->path));
}

Outcome check_dll_imports(const Context& context) {
  if (context.software.stack.libraries.empty()) return not_applicable();
  const auto lacks = filtered(windows_software(context).missing_imports,
                              [](const MissingImport& one) { return !is_cpp_runtime(one.provider); });
  if (lacks.empty()) return pass("Every DLL has the functions that others need of it");
  const MissingImport& first = lacks.front();
  if (context.libraries_did_load()) return refuted(text("{} lacks {}", first.provider, first.name));
  Outcome failed = fail("{} lacks a function that {} needs", file_name(first.provider), file_name(first.needed_by));
  for (const MissingImport& lack : lacks)
    failed.evidence("{} needs {} of {}", lack.needed_by, lack.name, lack.provider);
  if (lower(parent_of(first.provider)).ends_with("/system32")) return failed.fix(update_adrenalin());
  if (context.software.has_rocm_torch()) return failed.fix(reinstall_pytorch(context));
  return failed.fix({"They come from different releases. Install both from the same one."});
}

Outcome check_hip_copy(const Context& context) {
  const auto& hips = windows_software(context).hips;
  if (hips.empty()) return not_applicable();
  const Library* loaded = first_with(context.software.stack.libraries, &Library::path, context.software.stack.hip);
  Outcome passed = pass("Windows loads {} through {}", file_name(hips.front().path),
                        loaded != nullptr ? loaded->found_through : "its search")
                       .evidence("{}", with_file_version(hips.front()));
  for (const VersionedDll& other : std::span(hips).subspan(1))
    passed.evidence("Not loaded: {}", with_file_version(other));
  return passed;
}

Outcome check_app_control(const Context& context) {
  const AppControl state = context.windows->app_control;
  const Manual turn_off{
      "Turn Smart App Control off in Windows Security, under App & browser control. On many releases of Windows it "
      "cannot be turned on again without a reinstall.",
      {"explorer.exe windowsdefender://smartapp"}};
  if (const Mishap* mishap = blocked_by_policy(context)) {
    Outcome failed = fail("{} blocks one of the DLLs",
                          state == AppControl::on ? "Smart App Control" : "An application control policy")
                         .evidence_lines(mishap_evidence(*mishap));
    if (state == AppControl::on) return failed.fix(turn_off);
    return failed.fix(
        {"Ask whoever manages this machine to allow that folder. The Code Integrity log names the file."});
  }
  // AMD signs its driver and its SDK.
  if (!context.software.has_rocm_torch()) return not_applicable();
  if (state != AppControl::on)
    return pass("Smart App Control is {}",
                state == AppControl::off ? "off" : "still evaluating, and blocks nothing yet");
  if (context.libraries_did_load()) return pass("Smart App Control is on, and let PyTorch load this time");
  return warn("Smart App Control is on, and can block the wheels' unsigned DLLs from one day to the next")
      .evidence(R"(HKLM\SYSTEM\CurrentControlSet\Control\CI\Policy: VerifiedAndReputablePolicyState is 1)")
      .fix({"Nothing needs to change while PyTorch loads. If that ends in error 4551:"})
      .fix(turn_off);
}

Outcome check_path_length(const Context& context) {
  constexpr size_t kLongest = 259;
  const size_t length = windows_software(context).longest_kernel_path;
  if (length == 0) return not_applicable();
  if (length <= kLongest) return pass("The longest path of a kernel file has {} of {} characters", length, kLongest);
  // Only a program that asks for long paths gets them. Python does.
  if (context.windows->allows_long_paths && context.software.has_rocm_torch())
    return pass("Windows allows the long paths of the kernel files");
  return warn("ROCm lies too deep: rocBLAS can crash on a path of {} characters", length)
      .evidence("The kernel files are under {}, and Windows allows {} characters",
                parent_of(context.software.stack.rocblas), kLongest)
      .fix({text("Install it in a folder whose path is at least {} characters shorter.", length - kLongest)});
}

Outcome check_path_spaces(const Context& context) {
  const auto& rocm = context.software.stack.rocm;
  if (!rocm || rocm->kind != InstallKind::pip || !rocm->has_space_in_path) return not_applicable();
  if (!rocm->version || *rocm->version >= first_wheels_for_spaces())
    return pass("These wheels work in a path with a space");
  return warn("rocm-sdk and the compilers of these wheels fail in a path with a space")
      .evidence("{}", *rocm)
      .fix({text("PyTorch itself is not affected. To compile, use wheels of ROCm {} or later, or make the environment "
                 "anew in a path without spaces.",
                 first_wheels_for_spaces())});
}

Outcome check_cache_path(const Context& context) {
  if (first_with(context.components, &Component::name, "miopen") == nullptr) return not_applicable();
  if (windows_software(context).cache_path_is_ascii || context.windows->code_page_is_utf8)
    return pass("MIOpen can spell the path of its cache");
  const bool did_use_it =
      context.run.conditions.caches == Caches::own && has_passed_on_some_gpu(context, "numerics.convolution"_check);
  if (did_use_it) return pass("Convolutions work, though the path of MIOpen's cache has letters beyond ASCII");
  const CacheFolder* cache = first_with(context.software.caches, &CacheFolder::variable, "MIOPEN_CUSTOM_CACHE_DIR");
  return warn("The path of MIOpen's cache has letters beyond ASCII, which can make convolutions fail")
      .evidence("{}", cache != nullptr ? cache->path : "It lies in the user's folder")
      .fix(relocate_caches(context, "Give MIOpen a folder with a plain name."));
}

Outcome check_hsa_variables(const Context& context) {
  Environment idle = context.environment;
  std::erase_if(idle, [](const auto& entry) { return !is_only_for_hsa(entry.first); });
  if (idle.empty()) return not_applicable();
  const std::string name = idle.contains(kOverrideVariable) ? kOverrideVariable : idle.begin()->first;
  const auto lacks_code = [&](GpuIndex gpu) {
    return context.has_gpu_code() && !runs_natively(context, context.gpu(gpu));
  };
  const bool is_relied_on = idle.contains(kOverrideVariable) && std::ranges::any_of(context.chosen, lacks_code);
  const bool is_meant_to_filter = idle.contains(kRocrFilter) && context.gpus.size() > 1 && !context.as_given.hip_filter;

  Outcome found = outcome(is_relied_on || is_meant_to_filter ? Status::warn : Status::pass,
                          "{} does nothing on Windows, where HIP does not use HSA", name);
  for (const auto& [variable, value] : idle) found.evidence_lines(variable_evidence(context, variable));
  if (is_relied_on)
    return found.fix(Advice{Alternative{"Only a build with the GPU's own kernels helps."}})
        .fix(get_native_code(context));
  if (is_meant_to_filter) return found.fix({text("Choose GPUs with {} instead of {}.", kHipFilter, kRocrFilter)});
  return found;
}

}  // namespace rocmcheck
