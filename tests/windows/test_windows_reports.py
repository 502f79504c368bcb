"""Public reports from Windows, each on a machine that is laid out as its reporter's was."""

import pytest

from bed.windows import dlls

SDK = "Program Files/AMD/ROCm/6.4/bin"


def hip_sdk(windows, targets, folder=SDK):
    windows.place(f"{folder}/amdhip64_7.dll", dlls.hip(version="10.0.3581.0")).rocm_libraries(folder, targets)
    return windows.env(HIP_PATH=windows.spelled(folder).removesuffix("bin"))


def llama_cpp(windows, targets):
    folder = windows.home / "llama"
    windows.place(folder / "llama-server.exe", dlls.dll(imports=(("ggml-base.dll", "present"),)))
    windows.ggml(folder, folder, targets)
    return folder


def test_an_integrated_gpu_in_front_is_hidden_by_the_number_that_hip_gives(windows):
    """ROCm/TheRock 3392"""
    report = windows.gpu("gfx1201").gpu("gfx1036", comes_first=True).wheel("gfx1201").runtime()
    report.fails_only("visibility.integrated", "no kernels for gfx1036", "$env:HIP_VISIBLE_DEVICES = '1'")
    assert report.finding("runtime.kernel", gpu=0)["status"] == "pass"
    assert windows.env(HIP_VISIBLE_DEVICES="1").runtime().is_healthy()["verdict"] == "pass"
    # The list is a set there, so this does not put the card first.
    windows.env(HIP_VISIBLE_DEVICES="1,0").runtime().fails_only("visibility.integrated")


def test_the_order_is_not_guessed_from_files(windows):
    windows.gpu("gfx1201").gpu("gfx1036").wheel("gfx1201")
    report = windows.passive()
    assert "HIP_VISIBLE" not in report.warns("visibility.integrated", fix="--level runtime").fix
    assert report["environment"]["set"] == {}
    assert windows.runtime().is_healthy().finding("runtime.kernel", gpu=0)["status"] == "pass"


def test_an_integrated_gpu_in_front_of_the_hip_sdk(windows):
    """ROCm/legacy-rocm-build 4390"""
    hip_sdk(windows.gpu("gfx1030").gpu("gfx1036", comes_first=True).driver_hip(), ["gfx1030"])
    report = windows.runtime()
    report.fails_only("visibility.integrated", "cuda:0", "Device Manager")
    assert "ROCm 6.4" in report.finding("rocm.install")["title"]


def test_a_crash_with_the_monitor_on_the_integrated_gpu(windows):
    """ROCm/legacy-rocm-build 6458"""
    windows.gpu("gfx1201").gpu("gfx1036").wheel("gfx1201", "gfx1036", rocm="7.2.1", hip_fault="crash")
    windows.runtime().fails_only("runtime.hip", "access violation", "Plug the monitor into the card")


def test_a_hip_that_lists_no_rdna2_gpu(windows):
    """ROCm/legacy-rocm-build 5871"""
    windows.gpu("gfx1030").wheel("gfx1030", rocm="7.2.0", label="rocmsdk20260116", hip_fault="no device")
    windows.runtime().fails_only("runtime.hip", "does not list RDNA2", "ROCm 7.12 or later")


def test_lm_studios_own_hip_lists_no_rdna2_gpu(windows):
    """lmstudio-ai/lmstudio-bug-tracker 2277"""
    backends = windows.home / ".lmstudio/extensions/backends"
    engine, vendor = (
        backends / "llama.cpp-win-x86_64-amd-rocm-avx2-2.13.0",
        backends / "vendor/win-llama-rocm-vendor-v6/bin",
    )
    windows.gpu("gfx1030").driver_hip(fault="no device").ggml(engine, engine, ["gfx1030"])
    windows.write(engine / "backend-manifest.json", '{"vendor_lib_package_names": ["win-llama-rocm-vendor-v6"]}')
    windows.rocm_libraries(vendor, ["gfx1030"]).place(vendor / "amdhip64_7.dll", dlls.hip("no device"))
    report = windows.runtime("--app", "lmstudio")
    report.fails_only("runtime.hip", "win-llama-rocm-vendor-v6/bin/amdhip64_7.dll", "TheRock 7.14")


def test_the_override_does_nothing_and_a_native_build_is_named(windows):
    """ROCm/TheRock 1719"""
    windows.gpu("gfx1031").wheel("gfx1030").account(HSA_OVERRIDE_GFX_VERSION="10.3.0")
    report = windows.passive()
    report.fails_only("kernels.torch", "gfx1031", "device-gfx1031")
    finding = report.finding("windows.hsa_variables")
    assert finding["status"] == "warn" and "does nothing on Windows" in finding["title"]
    assert "HKCU\\Environment" in finding.text and "device-gfx1031" in finding.fix
    assert report["gpus"][0]["effective_target"] == "gfx1031"


def test_a_needless_override_is_only_noted(windows):
    report = windows.gpu("gfx1031").wheel("gfx1031").env(HSA_OVERRIDE_GFX_VERSION="11.0.0").runtime()
    assert report["verdict"] == "pass" and "does nothing" in report.finding("windows.hsa_variables")["title"]


def test_no_device_package_at_all(windows):
    """ROCm/TheRock 7839"""
    windows.gpu("gfx1151").wheel(rocm="10.0.0").passive().fails_only("kernels.torch", fix="torch[device-gfx1151]")


def test_smart_app_control_blocks_a_dll_in_any_language(windows):
    """LykosAI/StabilityMatrix 1712"""
    windows.gpu("gfx1030").wheel("gfx1030").control("CI\\Policy", VerifiedAndReputablePolicyState=1)
    windows.passive().warns("windows.app_control")
    report = windows.env(TESTBED_BLOCKED=1).check("--only", "torch.import")
    report.fails_only("windows.app_control", "4551", "Turn Smart App Control off")


def test_a_wheel_that_needs_visual_studios_openmp(windows):
    """ROCm/TheRock 1309"""
    windows.gpu("gfx1201").wheel(
        "gfx1201", rocm="7.0.0rc20250820", needs=(("libomp140.x86_64.dll", "omp_get_num_procs"),)
    )
    report = windows.check("--only", "torch.import")
    report.fails_only("rocm.libraries", "torch_hip.dll needs libomp140.x86_64.dll", "pip install")


def test_a_damaged_visual_cpp_runtime(windows):
    """ROCm/hip 3910"""
    windows.gpu("gfx1100").wheel("gfx1100", needs=(("msvcp140_2.dll", "__std_smf_beta"),))
    windows.without_pythons_own("msvcp140_2.dll").write("windows/system32/msvcp140_2.dll", bytes(4096))
    windows.passive().fails_only("windows.cpp_runtime", "is damaged", "Microsoft.VCRedist")


def test_a_hip_that_lists_nothing_for_no_visible_reason_also_names_that_runtime(windows):
    """ROCm/hip 3910, where the files look whole."""
    finding = windows.gpu("gfx1100").wheel("gfx1100", hip_fault="no device").runtime().fails_only("runtime.hip")
    assert "Visual C++" in finding.fix and "Adrenalin 26.6.1" in finding.text and "dmesg" not in finding.fix


def test_old_wheels_in_a_path_with_a_space(new_windows):
    """ROCm/TheRock 7075"""
    windows = new_windows("Mad Hatter").gpu("gfx1200").wheel("gfx1200", rocm="7.13.0")
    windows.passive().warns("windows.path_spaces", fix="ROCm 10.0 or later")


def test_miopens_cache_under_a_chinese_name(new_windows):
    """ROCm/rocm-libraries 11903"""
    windows = new_windows("测试").gpu("gfx1200").wheel("gfx1200")
    windows.passive().warns("windows.cache_path", fix="$env:MIOPEN_CUSTOM_CACHE_DIR = 'C:/ProgramData/miopen-cache'")
    assert windows.env(MIOPEN_CUSTOM_CACHE_DIR="C:\\cache").passive()["verdict"] == "pass"


def test_rocblas_in_too_deep_a_folder(windows):
    """lemonade-sdk/lemonade 3473"""
    windows.gpu("gfx1151").wheel("gfx1151", venv="deep/" * 34 + "venv")
    windows.passive().warns("windows.path_length", "too deep", "characters shorter")


def test_the_drivers_hip_comes_before_the_one_on_path(windows):
    """ggml-org/llama.cpp 26963"""
    folder = llama_cpp(windows.gpu("gfx1100").driver_hip(fault="no memory info"), ["gfx1100"])
    hip_sdk(windows, ["gfx1100"], "TheRock/bin").env(WINEPATH="C:\\TheRock\\bin")
    report = windows.runtime("--app", windows.spelled(folder))
    finding = report.fails_only("runtime.memory", "passes with C:/TheRock/bin/amdhip64_7.dll", "Copy-Item")
    assert "C:\\TheRock\\bin\\amdhip64_7.dll" in finding["fix"]["commands"][0]
    windows.place(folder / "amdhip64_7.dll", windows.path("TheRock/bin/amdhip64_7.dll"))
    windows.runtime("--app", windows.spelled(folder)).is_healthy()


def test_a_copy_beside_the_program_hides_the_drivers_hip_and_fix_moves_it(windows):
    """lemonade-sdk/lemonade 3213"""
    folder = llama_cpp(windows.gpu("gfx1151").driver_hip(), ["gfx1151"])
    windows.rocm_libraries(folder, ["gfx1151"]).place(folder / "amdhip64_7.dll", dlls.hip("no device", "10.0.3581.0"))
    report = windows.runtime("--app", "llama")
    report.fails_only("runtime.hip", "passes with C:/windows/system32/amdhip64_7.dll", "Move-Item")
    assert "10.0.3581" in report.finding("windows.hip").text and "10.0.3679" in report.finding("windows.hip").text
    assert windows.run("fix", "--yes", "--app", "llama", "--level", "runtime").returncode == 0
    assert (folder / "amdhip64_7.dll.old").exists()


def zluda(windows):
    windows.venv().torch("2.7.0+cu118", cuda="11.8")
    return windows.place(
        windows.site / "torch/lib/cublas64_11.dll", dlls.dll(imports=(("rocblas.dll", "rocblas_sgemm"),))
    )


def test_zluda_needs_the_sdk_on_path(windows):
    """patientx/ComfyUI-Zluda 5"""
    hip_sdk(zluda(windows.gpu("gfx1030").driver_hip()), ["gfx1030"])
    windows.passive().fails_only("rocm.libraries", "rocblas.dll", "Put C:\\Program Files\\AMD\\ROCm\\6.4\\bin on PATH")
    report = windows.env(WINEPATH=windows.spelled(SDK)).passive()
    assert "rocm-venv" in report.warns("windows.detour", "ZLUDA").fix


def test_a_plain_cuda_build_is_no_zluda(windows):
    windows.gpu("gfx1201").venv().torch("2.7.0+cu118", cuda="11.8")
    windows.place(windows.site / "torch/lib/cublas64_11.dll", dlls.dll(imports=(("nvcuda.dll", "cuInit"),)))
    finding = windows.passive().fails_only("torch.build", "CUDA", "device-gfx1201")
    assert "download.pytorch.org" not in finding.fix


def test_directml_is_named(windows):
    windows.gpu("gfx1032").venv().torch("2.4.1+cpu").package("torch-directml", "0.2.5")
    windows.passive().warns("windows.detour", "DirectML")


@pytest.mark.parametrize(("adrenalin", "status"), [("25.12.1", "warn"), ("25.20.01.17", "pass")])
def test_amds_wheels_need_their_driver(windows, adrenalin, status):
    """CS1o/Stable-Diffusion-Info 58"""
    windows.gpu("gfx1201", adrenalin=adrenalin).wheel("gfx1201", rocm="0.1.dev0", label="rocmsdk20251116")
    finding = windows.passive().finding("windows.adrenalin")
    assert finding["status"] == status and "25.20.01.17" in finding.text


def test_a_torchvision_for_another_pytorch(windows):
    """ROCm/TheRock 7754"""
    windows.gpu("gfx1201").wheel("gfx1201").package("torchvision", "0.29.0+rocm10.2.0")
    windows.write(windows.site / "torchvision/__init__.py")
    extension = windows.site / "torchvision/_C.pyd"
    windows.place(extension, dlls.dll(imports=(("c10_hip.dll", "?current_device@hip@c10@@YACXZ"),)))
    windows.passive().is_healthy()
    windows.place(extension, dlls.dll(imports=(("c10_hip.dll", "?current_device@cuda@c10@@YACXZ"),)))
    windows.passive().fails_only("torch.symbols", "?current_device@cuda@c10", "torchvision[device-gfx1201]")


def test_wrong_convolutions_in_the_nightlies_of_november_2025(windows):
    """ROCm/rocm-libraries 3339"""
    windows.gpu("gfx1201").wheel("gfx1201", rocm="7.10.0a20251120").faults("nan:convolution")
    windows.check("--only", "numerics.convolution").fails_only("numerics.convolution", "Im2Col", "later build")


def test_attention_images_that_do_not_match(windows):
    """ROCm/TheRock 7992"""
    windows.gpu("gfx1201").wheel("gfx1201", rocm="7.14.1")
    assert "enable_flash_sdp(False)" in windows.passive().is_healthy().finding("windows.known_bugs").text
    paste = windows.run("explain", "torch.AcceleratorError: CUDA error: invalid argument").stdout
    assert "AOTriton does not match" in paste
