#include "probes/software.h"

#include "base/lists.h"
#include "kernels/scan_file.h"
#include "probes/apps/ownership.h"
#include "probes/caches.h"
#include "probes/components.h"
#include "probes/installs.h"
#include "probes/stack.h"
#include "probes/windows/dll_stack.h"

namespace rocmcheck {
namespace {

// LibTorch has no version.py; what its executor would load tells the same.
Result<Torch> describe_libtorch(const Host& host, const Environment& environment, const std::string& executor) {
  if (host.windows() != nullptr) return failure("--libtorch: on Windows, only a Python's PyTorch can be tested");
  if (executor.empty() || !host.is_file(executor)) {
    return failure(
        "--libtorch: there is no rocmcheck-libtorch beside rocmcheck. It is built where CMake finds LibTorch.");
  }
  const auto libraries = Loader(host, environment, executor).libraries();
  const std::string core = loaded_copy(libraries, "libtorch_cpu");
  if (core.empty()) return failure("--libtorch: {} cannot find libtorch_cpu.so", executor);
  const std::string hip = loaded_copy(libraries, "libtorch_hip");
  const std::string real_name = file_name(host.real_path(core));
  Torch torch{.version = host.read_text(path_in(parent_of(parent_of(core)), "build-version")),
              .flavour = loaded_copy(libraries, "libtorch_cuda").empty() ? Flavour::cpu : Flavour::cuda,
              .library_folder = parent_of(hip.empty() ? core : hip),
              .described_by = hip.empty() ? core : hip,
              .libtorch_executor = executor};
  if (!hip.empty()) {
    torch.flavour = Flavour::rocm;
    if (const std::string own = host.read_text(path_in(parent_of(torch.library_folder), "build-version")); !own.empty())
      torch.version = own;
    torch.rocm = rocm_in_local_version(torch.version);
  }
  if (torch.version.empty()) torch.version = trim(real_name.substr(real_name.find(".so") + 3), ".");
  return torch;
}

Result<void> choose_torch(const Host& host, const Request& request, const Process& process,
                          const SoftwareSearch& search, Software& software) {
  if (!request.libtorch) {
    auto choice = find_python(host, process, request.python, search.run);
    if (!choice) return failure(choice.error());
    for (const auto& site : search.torch_sites) {
      const PythonChoice other = python_of_site(host, site);
      const bool is_better =
          other.torch && (!choice->torch || (choice->python->is_off_path && other.torch->flavour == Flavour::rocm));
      if (is_better) choice = other;
    }
    software.python = choice->python;
    software.torch = choice->torch;
    software.python_error = choice->error;
    if (software.python) software.python->ownership = probe_ownership(host, *software.python);
    if (software.torch || process.pid) return {};
  }
  const auto libtorch = describe_libtorch(host, process.environment, search.libtorch_executor);
  if (libtorch) software.torch = *libtorch;
  if (!libtorch && request.libtorch) return failure(libtorch.error());
  return {};
}

WslRuntime probe_wsl_runtime(const Host& host, const Software& software, const Loader& loader) {
  Strings folders = loader.library_path();
  append(folders, loader.system_folders());
  const std::string& hsa = software.stack.hsa;
  WslRuntime wsl{.hsa_loads_rocdxg = mentions(host, hsa, "librocdxg")};
  wsl.hsa_is_for_wsl = !wsl.hsa_loads_rocdxg && mentions(host, hsa, "libdxcore");
  for (const RocmInstall& install : software.installs) {
    folders.push_back(install.library_folder);
    const std::string other = library_in(host, install.library_folder, "libhsa-runtime64");
    if (parent_of(other) != parent_of(hsa) &&
        (mentions(host, other, "libdxcore") || mentions(host, other, "librocdxg"))) {
      wsl.other_wsl_hsa = other;
    }
  }
  for (const auto& folder : folders) {
    if (wsl.rocdxg.empty()) wsl.rocdxg = library_in(host, folder, "librocdxg");
  }
  const std::string real_name = wsl.rocdxg.empty() ? "" : file_name(host.real_path(wsl.rocdxg));
  if (matches_glob("librocdxg.so.*.*", real_name))
    wsl.rocdxg_version = Version::parse(replace_all(real_name, "librocdxg.so.", ""));
  return wsl;
}

// The program whose process it is. Without a ROCm build of PyTorch that is not known.
std::string program_of(const Software& software) {
  if (!software.has_rocm_torch()) return {};
  if (!software.torch->libtorch_executor.empty()) return software.torch->libtorch_executor;
  const Python& python = software.python.value();
  return python.interpreter.empty() ? python.executable : python.interpreter;
}

// The library is large, so it is only searched where the answer matters.
bool lacks_spirv_translator(const Host& host, const Software& software) {
  for (const Component& component : software.components) {
    for (const Inventory& part : component.parts) {
      if (first_with(part.targets, &TargetTotal::target, TargetId{std::string(kSpirvProcessor)}) != nullptr)
        return mentions(host, software.stack.comgr, "COMGR_DISABLE_SPIRV");
    }
  }
  return false;
}

Software probe_ggml_software(const Host& host, const Process& process, const SoftwareSearch& search) {
  Software software{.stack = {.ggml = search.ggml}};
  const Ggml& ggml = search.ggml.value();
  if (!ggml.uses_rocm()) return software;
  const ScanOptions options{.hostcall = search.wants_hostcall, .environment = process.environment};
  if (host.windows() != nullptr) {
    complete_windows_software(host, process, options, software);
    return software;
  }
  Loader loader(host, with_own_path(ggml, process.environment), ggml.program);
  // Only the ROCm that it loads is of interest, and that is noted as it is found.
  load_application(host, software, loader);
  const Extension back_end{"programs", {ggml.hip}, {scan_file(host, ggml.hip, options)}, Role::required};
  complete_stack(host, {}, loader, software);
  software.components = probe_components(host, software, {back_end}, options);
  if (search.is_under_wsl) software.wsl = probe_wsl_runtime(host, software, loader);
  return software;
}

}  // namespace

Result<Software> probe_software(const Host& host, const Request& request, const Process& process,
                                const SoftwareSearch& search) {
  if (search.ggml) return probe_ggml_software(host, process, search);
  Software software;
  if (const auto chosen = choose_torch(host, request, process, search, software); !chosen)
    return failure(chosen.error());
  // Above the passive level, any cache can turn out to be the cause of a fault.
  if (request.level > Level::passive) software.caches = probe_caches(host, process);
  if (!request.expects_amd_gpu()) return software;
  const ScanOptions options{.hostcall = search.wants_hostcall, .environment = process.environment};
  if (host.windows() != nullptr) {
    complete_windows_software(host, process, options, software);
    return software;
  }

  Loader loader(host, process.environment, program_of(software));
  software.installs = find_installs(host, process, software, loader);
  for (const auto& folder : search.runtime_folders) {
    if (software.installs.empty()) software.installs.push_back(describe_install(host, folder, software.torch));
  }
  load_application(host, software, loader);

  auto [packages, extensions] = survey_packages(host, software, software.stack.libraries, options);
  if (software.python) software.python->packages = std::move(packages);
  if (!software.torch && !search.programs.empty()) {
    extensions.push_back(scan_extension(host, "programs", search.programs, options));
    extensions.back().role = Role::required;
  }
  complete_stack(host, extensions, loader, software);

  software.components = probe_components(host, software, extensions, options);
  software.stack.comgr_lacks_spirv = lacks_spirv_translator(host, software);
  if (software.caches.empty() && first_with(software.components, &Component::name, "miopen") != nullptr)
    software.caches = probe_caches(host, process);
  if (search.is_under_wsl) software.wsl = probe_wsl_runtime(host, software, loader);
  return software;
}

}  // namespace rocmcheck
