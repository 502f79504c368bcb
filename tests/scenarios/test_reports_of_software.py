"""Public bug reports about overrides, wheels, libraries and hardware. Each test is named after its record."""

from bed import artifacts
from bed.stacks import NEW

OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"


def test_override_01_an_rx_6700_xt(machine):
    machine.gpu("gfx1031").wheel("gfx1030", "gfx1100", rocm="5.7").passive().fails_only(
        "override.needed", "gfx1031", f"export {OVERRIDE}=10.3.0"
    )


def test_override_03_a_target_name_in_place_of_numbers(machine):
    machine.gpu("gfx1103").container("podman").rocm(
        "6.0.2", ["gfx1100", "gfx1102"], folder="/usr/local/lib/ollama/rocm", on_loader_path=False
    )
    machine.env(**{OVERRIDE: "gfx1103"}).passive().fails_only("override.value", "malformed", f"-e {OVERRIDE}=11.0.2")


def test_override_07_a_780m_posing_as_gfx1100(machine):
    report = machine.gpu("gfx1103").wheel("gfx1100", rocm="6.3").env(**{OVERRIDE: "11.0.0"}).passive()
    report.warns("override.value", "vector registers", "device-gfx1103")
    assert report["environment"]["set"] == {} and report["gpus"][0]["effective_target"] == "gfx1100"


def test_device_selection_01_an_integrated_gpu_without_kernels_is_listed_too(machine):
    machine.gpu("gfx1100").gpu("gfx1036").wheel("gfx1100", rocm="6.0")
    finding = machine.passive().warns("visibility.integrated", "gfx1036", "firmware settings")
    assert "export HIP_VISIBLE_DEVICES=0" in finding.fix


def test_device_selection_02_the_integrated_gpu_comes_first(machine):
    report = machine.gpu("gfx1036").gpu("gfx1201").wheel("gfx1201", rocm="7.2").passive()
    report.fails_only("visibility.integrated", "cuda:0", "export HIP_VISIBLE_DEVICES=1")
    assert [gpu["torch_device"] for gpu in report["gpus"]] == [None, "cuda:0"]


def test_device_selection_05_ray_refuses_the_rocr_filter(machine):
    machine.gpu("gfx90a").wheel("gfx90a").package("ray", "2.46.0").env(ROCR_VISIBLE_DEVICES=0, HIP_VISIBLE_DEVICES=0)
    machine.passive().warns("visibility.filter", "Ray", "unset ROCR_VISIBLE_DEVICES")


def test_stacked_filters_leave_nothing(machine):
    machine.gpu("gfx90a").gpu("gfx90a").wheel("gfx90a").env(ROCR_VISIBLE_DEVICES=1, HIP_VISIBLE_DEVICES=1)
    report = machine.passive()
    report.fails_only("visibility.filter", "The filters stack", "unset HIP_VISIBLE_DEVICES")
    assert report["environment"]["unset"] == []


def test_a_named_gpu_that_a_filter_hides_is_not_reached(machine):
    report = machine.gpu("gfx1030").gpu("gfx1030").wheel("gfx1030").env(ROCR_VISIBLE_DEVICES=0).runtime("--gpu", 1)
    report.fails_only("visibility.filter", "--gpu names GPU 1", "never widens")
    assert report["facts"]["measured"]["hip_tests"] == []


def test_wrong_wheel_01_an_update_brought_the_cuda_build(machine):
    machine.gpu("gfx1100").torch("2.4.1+cu121", cuda="12.1")
    machine.passive().fails_only(
        "torch.build", "CUDA", '"$HOME"/venv/bin/python -m pip install --force-reinstall torch torchvision'
    )


def test_wrong_wheel_02_a_cpu_build(machine):
    machine.gpu("gfx1151", cwsr_size=1).torch("2.9.0+cpu").passive().fails_only(
        "torch.build", "CPU only", "whl/rocm7.2"
    )


def test_the_build_that_is_advised_is_not_always_the_newest(machine):
    machine.gpu("gfx906").torch("2.9.0+cpu").passive().fails_only("torch.build", fix="whl/rocm6.3")


def test_a_gpu_without_any_pytorch_is_a_warning(machine):
    machine.gpu("gfx1100").passive().warns("torch.build", "No PyTorch", "python3 -m venv")


def test_wrong_wheel_04_two_tritons(machine):
    machine.gpu("gfx1100").wheel("gfx1100", rocm="6.2").package("pytorch-triton-rocm", "3.1.0").package(
        "triton", "3.1.0"
    )
    machine.passive().warns("torch.companions", "triton", "pip uninstall pytorch-triton-rocm triton")


def test_a_torchvision_for_another_pytorch(machine):
    machine.gpu("gfx1100").wheel("gfx1100", rocm="6.3", torch="2.7.1").package(
        "torchvision", "0.21.0", requires="torch (==2.6.0)"
    )
    machine.passive().fails_only("torch.companions", "needs torch 2.6.0", "torchvision")


def test_missing_kernels_02_no_tensile_files_for_a_780m(machine):
    machine.gpu("gfx1103").wheel("gfx1100", "gfx1103", rocblas=["gfx1100"], rocm="6.3.2")
    finding = machine.passive().fails_only("kernels.rocblas", "no kernels for gfx1103", "device-gfx1103")
    assert "--override risky" in finding.fix


def test_missing_kernels_03_the_override_points_at_a_dropped_target(machine):
    machine.gpu("gfx90c").container().wheel("gfx900", "gfx1030", rocblas=["gfx1030"], rocm="6.4").env(
        **{OVERRIDE: "9.0.0"}
    )
    finding = machine.passive().fails_only("kernels.rocblas", "no kernels for gfx900", "device-gfx90c")
    assert "whl/rocm6.3" in finding.fix


def test_missing_kernels_04_a_nightly_that_insists_on_hipblaslt(machine):
    machine.gpu("gfx1100").wheel("gfx1100", rocm="6.2", torch="2.6.0.dev20241014")
    machine.passive().warns("torch.known_bugs", "hipBLASLt", "TORCH_BLAS_PREFER_HIPBLASLT=0")


def test_missing_kernels_05_no_fast_attention(machine):
    machine.gpu("gfx1151", cwsr_size=1).wheel("gfx1151", rocm="7.0").write(
        machine.torch_lib / "aotriton.images/amd-gfx110x/flash/a.aks2"
    )
    machine.passive().warns("kernels.aotriton", "slower", "Results are not affected")


def test_libraries_01_a_space_in_the_path(machine):
    machine.gpu("gfx1031").wheel("gfx1030", rocm="6.2", venv="My Drive").env(**{OVERRIDE: "10.3.0"})
    machine.passive().fails_only("rocm.path", "My Drive", "without spaces")


def test_libraries_02_condas_libstdcxx_is_too_old(machine):
    new = artifacts.versioned_library("libstdc++.so.6", "GLIBCXX_3.4.30")
    machine.gpu("gfx1030").wheel("gfx1030").place(
        machine.torch_lib / "libhsa-runtime64.so", artifacts.versioned_library("libhsa-runtime64.so", "ROCR_1", new)
    )
    machine.place(machine.torch_lib / "libstdc++.so.6", artifacts.versioned_library("libstdc++.so.6", "GLIBCXX_3.4.29"))
    # This Python does not link libstdc++ itself, so the copy on PyTorch's search path wins, as conda's does.
    machine.passive().fails_only("rocm.symbols", "GLIBCXX_3.4.30", "conda install")


def test_libraries_04_rocm_is_not_on_the_loaders_path(machine):
    machine.gpu("gfx906").rocm("5.0.0", ["gfx906"], on_loader_path=False)
    machine.passive().warns(
        "rocm.loader_path", "libamdhip64.so.5", "echo /opt/rocm-5.0.0/lib | sudo tee /etc/ld.so.conf.d/rocm.conf"
    )


def test_a_pytorch_that_needs_a_library_which_is_gone(machine):
    machine.gpu("gfx1030").wheel("gfx1030", needs=("libamdhip64.so", "librocblas.so", "libMIOpen.so.1"))
    machine.passive().fails_only("rocm.libraries", "libMIOpen.so.1", "pip install")


def test_libraries_06_an_extension_brings_another_rocm(machine):
    machine.gpu("gfx1030").rocm("6.0.0", ["gfx1030"]).wheel("gfx1030", rocm="5.6").package("bitsandbytes", "0.42.0")
    machine.gpu_library(machine.site / "bitsandbytes/libbitsandbytes_hip.so", ["gfx1030"], needs=("librocblas.so.4",))
    machine.passive().fails_only("rocm.versions", "ROCm 6.0.0", "for ROCm 5.6")


def test_ld_library_path_shadows_the_wheels_runtime(machine):
    machine.gpu("gfx1030").rocm("6.0.0", ["gfx1030"]).wheel("gfx1030", rocm="6.3").env(
        LD_LIBRARY_PATH="/opt/rocm-6.0.0/lib:/srv/lib"
    )
    machine.gpu_library(machine.torch_lib / "libtorch_hip.so", ["gfx1030"], needs=("libamdhip64.so", "librocblas.so.4"))
    machine.passive().fails_only("rocm.versions", "LD_LIBRARY_PATH", "export LD_LIBRARY_PATH=/srv/lib")


def test_an_executable_stack_under_a_new_glibc(machine):
    machine.gpu("gfx1030").wheel("gfx1030").place(
        machine.torch_lib / "libamdhip64.so", artifacts.library(link=("-Wl,-z,execstack",))
    )
    machine.passive().is_healthy()
    # A tree has no Python of its own to pin glibc, so the one that the wheel's libraries find decides.
    machine.remove(machine.python).place(machine.python, artifacts.library(needs=("libc.so.6",)))
    machine.place(machine.python.parent / "libc.so.6", artifacts.versioned_library("libc.so.6", "GLIBC_2.41"))
    machine.passive("--skip", "rocm.symbols").fails_only("rocm.execstack", "glibc 2.41", "patchelf --clear-execstack")


def test_libraries_07_two_builds_of_amd_smi(machine):
    machine.gpu("gfx1150").wheel("gfx1150", rocm="7.13")
    machine.write(machine.site / "amdsmi/libamd_smi.so").write(machine.site / "_rocm_sdk_core/lib/libamd_smi.so.26")
    machine.passive().warns("rocm.amd_smi", "libamd_smi.so.26", "pip uninstall amdsmi")


def test_version_pair_01_strix_halo_on_an_old_rocm_and_kernel(machine):
    finding = (
        machine.gpu("gfx1151")
        .wheel("gfx1151", rocm="7.1")
        .passive()
        .warns("driver.known_bugs", "wave save", "ROCm 7.2")
    )
    assert "no cwsr_size" in finding.text


def test_version_pair_03_mes_hangs(machine):
    machine.gpu("gfx1151", cwsr_size=1).wheel("gfx1151", rocm="7.2").write(
        machine.device() + "/fw_version/mes_fw_version", "0x00000080"
    )
    report = machine.log("amdgpu 0000:03:00.0: amdgpu: MES failed to respond to msg=REMOVE_QUEUE").passive()
    report.warns("driver.known_bugs", "MES firmware 0x80", "amdgpu.cwsr_enable=0")
    report.warns("driver.log", "scheduler stopped responding")


def test_version_pair_04_copies_hang_on_a_5700g(machine):
    machine.gpu("gfx90c").wheel("gfx900", rocm="6.0").env(**{OVERRIDE: "9.0.0"})
    machine.passive().warns("driver.known_bugs", "second copy", "export HSA_ENABLE_SDMA=0")
    machine.copy_engine("hang").runtime("--timeout", 5).fails_only("runtime.copies", "hipMemcpy", "--retry-hangs")


def test_version_pair_05_the_kernel_turns_retry_on(new_machine):
    report = new_machine.gpu("gfx90c").wheel("gfx900:xnack-").script("xnack", "on").env(**{OVERRIDE: "9.0.0"}).runtime()
    report.fails_only("override.needed", "xnack on", "export HSA_XNACK=0")
    assert "gfx900:xnack-" in report.finding("runtime.hsa").text and new_machine.stack == NEW


def test_apu_memory_01_rocm_is_offered_a_fraction(machine):
    machine.gpu("gfx1151", offered_mib=15872, cwsr_size=1).wheel("gfx1151", rocm="7.2").passive().warns(
        "gpu.memory", "15.5 GiB", "6.16.9"
    )


def test_a_memory_limit_for_the_wrong_module(machine):
    machine.gpu("gfx1150").wheel("gfx1150", rocm="7.2").write("/sys/module/ttm/initstate").cmdline(
        "amdttm.pages_limit=27648000"
    )
    machine.passive().warns("gpu.memory", "amdttm.pages_limit", "Write ttm")


def test_pcie_01_hostcall_kernels_without_atomics(machine):
    machine.gpu("gfx1030", atomics=False).wheel("gfx1030", flags=("-DHOSTCALL", "-mcode-object-version=5"))
    machine.passive().warns("pcie.atomics", "libtorch_hip.so holds gfx1030 kernels that need them", "slot")
    report = machine.faults("atomics:sum").check("--only", "numerics.reductions", "--only", "pcie.atomics")
    assert report.failures == ["pcie.atomics", "numerics.reductions"]
    assert "sum was refused" in report.finding("pcie.atomics")["title"]


def test_pcie_02_no_room_for_the_bars(machine):
    machine.card("gfx90a").amdgpu().log("amdgpu: probe of 0000:03:00.0 failed with error -12")
    machine.passive().fails_only("driver.bound", "no address range", "pci=realloc=off")


def test_pcie_03_a_translating_iommu_between_two_gpus(machine):
    machine.gpu("gfx908").gpu("gfx908").wheel("gfx908").write(machine.device(1) + "/iommu_group/type", "DMA")
    machine.passive().warns("pcie.iommu", "iommu_group/type: DMA", "iommu=pt")


def test_a_narrow_link_and_a_small_bar(machine):
    machine.gpu("gfx1030").gpu("gfx1030").wheel("gfx1030").write(machine.device(1) + "/current_link_width", 1)
    report = machine.write(machine.device(0) + "/mem_info_vis_vram_total", 256 << 20).passive()
    assert report.warns("pcie.link", "1 of 16 lanes")["gpu"] == 1
    assert report.warns("pcie.bar", "256 MiB", "resizable BAR")["gpu"] == 0


def test_uncorrectable_errors_fail_and_corrected_ones_do_not(machine):
    machine.gpu("gfx90a").wheel("gfx90a").write(
        machine.device() + "/ras/umc_err_count", "ue: 0\nce: 12"
    ).passive().is_healthy()
    machine.write(machine.device() + "/ras/umc_err_count", "ue: 3\nce: 12").passive().fails_only(
        "gpu.ras", "ue 3", "replaced"
    )


def test_an_npu_is_listed_as_unused(machine):
    machine.gpu("gfx1150").write("/sys/bus/pci/devices/0000:c5:00.1/vendor", "0x1022").write(
        "/sys/bus/pci/devices/0000:c5:00.1/device", "0x17f0"
    )
    assert "PyTorch does not use it" in machine.passive().finding("gpu.npu")["title"]


def with_miopen(machine):
    return (
        machine.gpu("gfx906")
        .wheel("gfx906")
        .place(machine.torch_lib / "libMIOpen.so", artifacts.library())
        .write(machine.site / "torch/share/miopen/db/gfx906_60.db.txt")
    )


def test_miopen_cache_01_the_home_folder_is_not_writable(machine):
    with_miopen(machine).container("apptainer").write(machine.home / ".config/keep").script(
        "own", machine.home / ".config", 0, 0, 0o755
    )
    machine.passive().warns("rocm.cache", "not writable", 'export MIOPEN_USER_DB_PATH=/tmp/miopen-"$USER"')


def test_miopen_cache_03_jobs_share_a_cache_over_nfs(machine):
    with_miopen(machine).script("nfs", machine.home).env(SLURM_JOB_ID=7).passive().warns(
        "rocm.cache", "NFS", "MIOPEN_CUSTOM_CACHE_DIR"
    )
    machine.write(machine.home / ".cache/miopen/2.17/gfx906_60.ukdb", "torn").passive().fails_only(
        "rocm.cache", "damaged", 'rm "$HOME"/.cache/miopen'
    )


def test_silent_wrong_20_expandable_segments(machine):
    machine.gpu("gfx1201").wheel("gfx1201", rocm="7.2").env(
        PYTORCH_HIP_ALLOC_CONF="max_split_size_mb:512,expandable_segments:True"
    )
    machine.passive().warns("torch.settings", "NaN", "export PYTORCH_HIP_ALLOC_CONF=max_split_size_mb:512")


def test_silent_wrong_23_a_forgotten_undervolt(machine):
    machine.gpu("gfx1101").wheel("gfx1101", rocm="7.2").write(
        machine.device() + "/pp_od_clk_voltage", "OD_SCLK:\n0: 500Mhz\nOD_VDDGFX_OFFSET:\n-225mV"
    )
    machine.passive().warns("gpu.tuning", "225 mV", "echo r | sudo tee")


def test_silent_wrong_26_old_mes_firmware(machine):
    machine.gpu("gfx1151", cwsr_size=1).wheel("gfx1151", rocm="7.2").write(
        machine.device() + "/fw_version/mes_fw_version", "0x0000007c"
    )
    machine.passive().warns("driver.known_bugs", "0x7c", "linux-firmware")
