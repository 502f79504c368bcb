"""Drivers, settings, DLLs and applications."""

import json

import pytest

from bed.windows import dlls


@pytest.mark.parametrize(
    ("state", "cause", "fix"),
    [
        ({"problem": 43}, "Windows stopped it", "power cables"),
        ({"problem": 22}, "it is disabled", "Enable device"),
        ({"problem": 28, "has_class": False, "service": ""}, "it has no driver", "Adrenalin"),
        ({"problem": 52}, "code 52", "Device Manager"),
        ({"service": "BasicDisplay"}, "basic display driver", "Adrenalin"),
    ],
)
def test_a_gpu_that_the_driver_does_not_run(windows, state, cause, fix):
    windows.adapter("gfx1201", **state).wheel("gfx1201").runtime().fails_only("windows.driver", cause, fix)


def test_an_integrated_gpu_that_is_switched_off_is_no_fault(windows):
    report = windows.gpu("gfx1201").adapter("gfx1036", problem=22).wheel("gfx1201").runtime()
    assert report["verdict"] == "pass", report.problems()


def test_settings_and_past_resets_warn(windows):
    windows.gpu("gfx1151").wheel("gfx1151").control("GraphicsDrivers", TdrLevel=0).page_files()
    windows.events(("2026-12-02T08:15:00", "amdwddmg"), ("2026-12-01T09:00:00", "nvlddmkm"))
    report = windows.passive()
    report.warns("windows.tdr", "freeze", "reg delete HKLM\\SYSTEM")
    report.warns("windows.page_file", "no page file")
    report.warns("windows.resets", "once in 30 days\nSystem log, event 4101, 2026-12-02T08:15:00Z")


@pytest.mark.parametrize(
    ("needs", "check", "cause", "error"),
    [
        ((), None, "", ""),
        ((("kernel32.dll", "Sleep"), ("api-ms-win-crt-heap-l1-1-0.dll", "malloc")), None, "", ""),
        ((("rocsolver.dll", "present"),), "rocm.libraries", "torch_hip.dll needs rocsolver.dll", "WinError 126"),
        ((("onpath.dll", "present"),), None, "", ""),
        ((("text.dll", "present"),), "rocm.libraries", "no 64-bit library", "WinError"),
    ],
)
def test_the_model_of_the_loader_agrees_with_wines(windows, needs, check, cause, error):
    windows.gpu("gfx1032").wheel("gfx1032", needs=needs).env(WINEPATH="C:\\tools")
    windows.place("tools/onpath.dll", dlls.dll()).write("tools/text.dll", "MZ is how they start" * 20)
    imported = windows.execute(windows.python, "-c", "import torch")
    assert (imported.returncode != 0, error in imported.stderr) == (bool(check), True), imported.stderr
    windows.passive().fails_only(check, cause) if check else windows.passive().is_healthy()


def test_a_function_that_the_drivers_hip_lacks_is_named(windows):
    folder = windows.home / "llama"
    windows.gpu("gfx1100").driver_hip().place(folder / "llama-server.exe", dlls.dll()).ggml(folder, folder, ["gfx1100"])
    windows.rocm_libraries(folder, ["gfx1100"])
    windows.place(folder / "libhipblas.dll", dlls.dll((("amdhip64_7.dll", "hipStreamGetId"),), ("hipblasCreate",)))
    windows.passive("--app", "llama").fails_only("windows.imports", "needs hipStreamGetId", "Adrenalin")


def test_an_old_cpp_library_under_newer_code_warns(windows):
    windows.gpu("gfx1032").wheel("gfx1032")
    newer = dlls.dll(imports=(("msvcp140.dll", "present"),), linker=bytes([14, 44]))
    windows.place(windows.site / "torch/lib/c10.dll", newer).without_pythons_own("msvcp140.dll")
    windows.place("windows/system32/msvcp140.dll", dlls.dll(version="14.29.30133.0"))
    windows.passive().warns("windows.cpp_runtime", "version 14.29.30133", "winget")
    windows.place("windows/system32/msvcp140.dll", dlls.dll(version="14.44.35211.0"))
    assert windows.passive()["verdict"] == "pass"
    windows.remove("windows/system32/msvcp140.dll").passive().fails_only("windows.cpp_runtime", "not installed")


def comfyui_portable(windows, *targets):
    folder = windows.base_python("ComfyUI_windows_portable/python_embeded")
    windows.write(folder / "python312._pth", "../ComfyUI\r\nLib\r\nDLLs\r\n.\r\nimport site\r").site = (
        folder / "Lib/site-packages"
    )
    return windows.wheel(*targets, venv=None)


def ollama(windows, targets):
    program = windows.home / "AppData/Local/Programs/Ollama"
    rocm = program / "lib/ollama/rocm_v7_1"
    windows.place(program / "ollama.exe", dlls.dll()).ggml(program / "lib/ollama", rocm, targets)
    return windows.rocm_libraries(rocm, targets)


def test_the_applications_of_a_machine_are_found_and_each_judged(windows):
    ollama(comfyui_portable(windows.gpu("gfx1032").driver_hip(), "gfx1100"), ["gfx1032"])
    windows.wheel("gfx1032", venv="a/b/c/Comfy/.venv").environment.pop("VIRTUAL_ENV")
    settings = {"basePath": windows.spelled(windows.home / "a/b/c/Comfy")}
    report = windows.write(windows.home / "AppData/Roaming/ComfyUI/config.json", json.dumps(settings)).passive()
    verdicts = {one["name"]: one["verdict"] for one in report["applications"]}
    assert verdicts == {"ComfyUI_windows_portable": "fail", "Comfy": "pass", "Ollama": "pass"}, report.problems()
    report.fails_only("kernels.torch", fix="C:\\ComfyUI_windows_portable\\python_embeded\\python.exe -s -m pip install")


def test_comfyui_portable_runs_with_its_launchers_variables_and_without_pythonpath(windows):
    comfyui_portable(windows.gpu("gfx1032"), "gfx1032")
    windows.write("other/torch/version.py", "__version__ = '2.4.1+cpu'").env(PYTHONPATH="C:\\other")
    options = ("--app", "C:\\ComfyUI_windows_portable", "--only", "torch.device")
    assert "torch.device" in windows.check(*options).is_healthy().ids("pass")
    windows.write("ComfyUI_windows_portable/run_amd_gpu.bat", '@echo off\r\nset "HIP_VISIBLE_DEVICES=1"\r\npause\r')
    windows.check(*options).fails_only("visibility.filter", "run_amd_gpu.bat:2")


def test_ollama_needs_a_driver_with_hip_7(windows):
    ollama(windows.gpu("gfx1100"), ["gfx1100"]).place("windows/system32/amdhip64_6.dll", dlls.hip())
    windows.passive().fails_only("rocm.libraries", "amdhip64_7.dll cannot be found", "Adrenalin")


def test_ollama_gets_the_accounts_variables_and_not_the_shells(windows):
    ollama(windows.gpu("gfx1100").driver_hip(), ["gfx1100"]).account(HIP_VISIBLE_DEVICES="1").env(OLLAMA_VULKAN="1")
    report = windows.passive("--app", "ollama")
    report.fails_only(
        "visibility.filter", "HKCU\\Environment", "reg delete HKCU\\Environment /v HIP_VISIBLE_DEVICES /f"
    )
    assert "setx OLLAMA_VULKAN 1" in report.finding("app.variables").fix


def test_hip_minds_the_case_of_its_variable(windows):
    windows.gpu("gfx1032").wheel("gfx1032").env(Hip_Visible_Devices="0")
    windows.passive().warns("rocm.variables", "the real name is HIP_VISIBLE_DEVICES")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("set HIP_VISIBLE_DEVICES=0&& python main.py", None),
        ('set A=1 & set "HIP_VISIBLE_DEVICES=0" && python main.py', None),
        ("set HIP_VISIBLE_DEVICES=0 && python main.py", "The space is part of the value"),
    ],
)
def test_a_launchers_value_ends_where_cmd_ends_it(windows, line, cause):
    comfyui_portable(windows.gpu("gfx1032"), "gfx1032")
    launcher = "ComfyUI_windows_portable/run_amd_gpu.bat"
    windows.write(
        launcher, line.replace("python main.py", "echo [%%HIP_VISIBLE_DEVICES%%]").replace("echo", "call echo")
    )
    assert ("[0 ]" if cause else "[0]") in windows.execute("cmd", "/c", windows.spelled(launcher)).stdout
    report = windows.write(launcher, line).passive("--app", "C:\\ComfyUI_windows_portable")
    if cause:
        report.fails_only("visibility.filter", cause, "Edit C:/ComfyUI_windows_portable/run_amd_gpu.bat:1")
    else:
        report.is_healthy()


def test_a_filter_that_keeps_only_the_integrated_gpu_warns(windows):
    windows.gpu("gfx1201").gpu("gfx1036", comes_first=True).wheel("gfx1201", "gfx1036").env(HIP_VISIBLE_DEVICES="0")
    windows.runtime().warns("visibility.integrated", "keeps only the integrated GPU", "HIP_VISIBLE_DEVICES")
    assert windows.runtime("--gpu", "1")["verdict"] == "pass"


def test_a_venv_whose_python_is_gone_is_named(windows):
    windows.gpu("gfx1032").wheel("gfx1032").write(windows.home / "venv/pyvenv.cfg", "home = C:\\Python311")
    assert "C:/Python311/python.exe, which is gone" in windows.run("--level", "passive", "-v").stdout


@pytest.mark.parametrize("lost", ["_rocm_sdk_core/bin/amdhip64_7.dll", "torch/.kpack/torch_gfx1032.kpack"])
def test_a_wheel_that_has_lost_a_file_is_installed_again(windows, lost):
    windows.gpu("gfx1032").driver_hip().wheel("gfx1032", rocm="10.1.0")
    windows.write(windows.site / "rocm_sdk_core-10.1.0.dist-info/RECORD", "_rocm_sdk_core/bin/amdhip64_7.dll,,")
    report = windows.remove(windows.site / lost).passive()
    report.fails_only("torch.build" if lost.endswith(".dll") else "kernels.torch", fix="==2.14.0+rocm10.1.0")


def test_the_fix_for_a_cache_path_beyond_ascii_clears_the_warning(new_windows):
    windows = new_windows("Jos\u00e9").gpu("gfx1032").wheel("gfx1032")
    windows.passive().warns("windows.cache_path")
    assert windows.run("fix", "--yes", "--level", "passive").returncode == 0
    assert windows.passive()["verdict"] == "pass"


def test_ollamas_runner_gets_the_hip_that_lies_beside_it(windows):
    libraries = windows.home / "AppData/Local/Programs/Ollama/lib/ollama"
    ollama(windows.gpu("gfx1100").driver_hip(), ["gfx1100"]).place(libraries / "llama-server.exe", dlls.dll())
    report = windows.place(libraries / "amdhip64_7.dll", dlls.hip()).passive("--app", "ollama")
    assert "the program's folder" in report.finding("windows.hip")["title"]
