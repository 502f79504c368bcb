#pragma once

#include "checks/context.h"
#include "model/collectives.h"

// The checks, a group for each file. table.cpp says what each is about and when it runs.
namespace rocmcheck {

Outcome check_gpu_present(const Context& context);
Outcome check_gpu_support(const Context& context);
Outcome check_gpu_memory(const Context& context);
Outcome check_gpu_tuning(const Context& context);
Outcome check_gpu_busy(const Context& context);
Outcome check_other_vendor(const Context& context);
Outcome check_npu(const Context& context);

Outcome check_temperature(const Context& context);
Outcome check_throttling(const Context& context);
Outcome check_power_cap(const Context& context);

Outcome check_gpu_ras(const Context& context);
Outcome check_bad_pages(const Context& context);

Outcome check_pcie_link(const Context& context);
Outcome check_pcie_errors(const Context& context);
Outcome check_xgmi(const Context& context);

Outcome check_peers(const Context& context);
Outcome check_gpu_partitions(const Context& context);

Outcome check_driver_bound(const Context& context);
Outcome check_driver_dkms(const Context& context);
Outcome check_driver_version(const Context& context);
Outcome check_driver_log(const Context& context);
Outcome check_known_bugs(const Context& context, const CheckId& id);

Outcome check_kfd_access(const Context& context);
Outcome check_render_access(const Context& context);
Outcome check_sudo(const Context& context);

Outcome check_shared_memory(const Context& context);
Outcome check_container_engine(const Context& context);
Outcome check_wsl_device(const Context& context);
Outcome check_wsl_runtime(const Context& context);

Outcome check_pcie_atomics(const Context& context);
Outcome check_pcie_bar(const Context& context);
Outcome check_iommu(const Context& context);

Outcome check_rocm_install(const Context& context);
Outcome check_rocm_symbols(const Context& context);
Outcome check_rocm_versions(const Context& context);
Outcome check_executable_stack(const Context& context);
Outcome check_rocm_path(const Context& context);
Outcome check_amd_smi(const Context& context);
Outcome check_miopen_cache(const Context& context);

Outcome check_rocm_libraries(const Context& context);
Outcome check_system_packages(const Context& context);
Outcome check_loader_path(const Context& context);

Outcome check_variables(const Context& context);

Outcome check_torch_companions(const Context& context);
Outcome check_torch_symbols(const Context& context);
Outcome check_torch_requirements(const Context& context);
Outcome check_torch_imports(const Context& context);

Outcome check_torch_build(const Context& context);
Outcome check_torch_settings(const Context& context);
Outcome check_torch_import(const Context& context);
Outcome check_torch_device(const Context& context);
// The skip for a check that needs PyTorch, where there is none.
std::optional<Outcome> without_pytorch(const Context& context);

Outcome check_override_value(const Context& context);
Outcome check_override_needed(const Context& context);

Outcome check_visibility_filter(const Context& context);
Outcome check_integrated_gpu(const Context& context);

Outcome check_runtime_target(const Context& context);
Outcome check_component(const Context& context, const std::string& name);
Outcome check_components(const Context& context, Role role);

Outcome check_application_files(const Context& context);
Outcome check_application_variables(const Context& context);
Outcome check_back_end(const Context& context);
Outcome check_application_filters(const Context& context);
Outcome check_application_log(const Context& context);

Outcome check_gpu_policy(const Context& context);
Outcome check_code_policy(const Context& context);
Outcome check_version_policy(const Context& context);

Outcome check_image_start(const Context& context);
Outcome check_image_rocm(const Context& context);
Outcome check_image_python(const Context& context);
Outcome check_image_targets(const Context& context);

Outcome check_hsa(const Context& context);
Outcome check_smi(const Context& context);
Outcome check_hip(const Context& context);
Outcome check_agreement(const Context& context);
Outcome check_hip_copies(const Context& context);
Outcome check_hip_memory(const Context& context);
Outcome check_probe_kernel(const Context& context);
Outcome check_blas(const Context& context);
Outcome check_ggml_products(const Context& context);
Outcome check_hip_peer_copies(const Context& context);

Outcome check_operators(const Context& context, const CheckId& id);
Outcome check_throughput(const Context& context);
Outcome check_workload(const Context& context, const CheckId& id);

Outcome check_windows_driver(const Context& context);
Outcome check_adrenalin(const Context& context);
Outcome check_tdr(const Context& context);
Outcome check_resets(const Context& context);
Outcome check_page_file(const Context& context);
Outcome check_detour(const Context& context);
Outcome check_cpp_runtime(const Context& context);
Outcome check_dll_imports(const Context& context);
Outcome check_hip_copy(const Context& context);
Outcome check_app_control(const Context& context);
Outcome check_path_length(const Context& context);
Outcome check_path_spaces(const Context& context);
Outcome check_cache_path(const Context& context);
Outcome check_hsa_variables(const Context& context);

Outcome check_nodes(const Context& context);
Outcome check_collective(const Context& context, Collective operation);

Outcome check_soak_results(const Context& context);
Outcome check_soak_safety(const Context& context);
Outcome check_soak_health(const Context& context);
Outcome check_soak_speed(const Context& context);

Outcome check_watched(const Context& context);
Outcome check_program_operators(const Context& context);
Outcome check_first_nan(const Context& context);

}  // namespace rocmcheck
