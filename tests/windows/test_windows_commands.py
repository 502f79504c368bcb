"""env, exec, fix, explain, kernels and image."""

import json
import re
import shutil
import tarfile
import zipfile

import pytest

from bed import artifacts
from bed.images import Layout, RootFolder
from bed.installers import ROCM_TORCH, add_wheel, serving
from bed.machine import Report

SHOW = "import os; print(os.environ.get('HIP_VISIBLE_DEVICES'))"


@pytest.fixture
def crowded(windows):
    """Its integrated GPU comes first."""
    return windows.gpu("gfx1201").gpu("gfx1036", comes_first=True).wheel("gfx1201")


def in_cmd(windows, *lines):
    windows.place("rocmcheck.exe", windows.exe).write("run.bat", "\r\n".join(["@echo off", *lines, ""]))
    return windows.execute("cmd", "/c", "C:\\run.bat")


def test_env_speaks_powershell_and_cmd(crowded):
    assert crowded.run("env").stdout == "$env:HIP_VISIBLE_DEVICES = '1'\n"
    shown = in_cmd(crowded, "C:\\rocmcheck.exe env > C:\\set.bat", "call C:\\set.bat", f'{crowded.python} -c "{SHOW}"')
    assert shown.stdout.strip() == "1" and crowded.path("set.bat").read_text() == 'set "HIP_VISIBLE_DEVICES=1"\n'


def test_under_cmd_the_fix_is_spelt_for_cmd_and_runs(new_windows):
    windows = new_windows("Mad & Hatter").gpu("gfx1201").gpu("gfx1036", comes_first=True).wheel("gfx1201")
    report = Report(in_cmd(windows, "C:\\rocmcheck.exe --level runtime --format json --app venv"))
    commands = report.fails_only("visibility.integrated")["fix"]["commands"]
    assert "%USERPROFILE%" in commands[0] and "Hatter" not in report.output
    in_cmd(windows, *commands)
    assert windows.execute(windows.python, "-c", SHOW).stdout.strip() == "1"


def test_exec_passes_on_variables_words_streams_and_the_status(crowded):
    words = ["a b", 'say "hi"', "ends\\", "", "测试", "%PATH%"]
    script = f"{SHOW}; import json, sys; print(json.dumps([input(), *sys.argv[1:]])); sys.exit(7)"
    ran = crowded.run("exec", "--", crowded.python, "-c", script, *words, stdin="typed\n")
    assert (ran.returncode, ran.stdout.split("\n")[0]) == (7, "1"), ran.stderr
    assert json.loads(ran.stdout.split("\n")[1]) == ["typed", *words]
    assert crowded.run("exec", "--", "no-such-program").returncode == 127


def test_exec_runs_a_batch_file_and_refuses_what_cmd_would_expand(crowded):
    crowded.write(crowded.home / "go.bat", "@echo %HIP_VISIBLE_DEVICES% %1\r")
    assert crowded.run("exec", "--", "go", "a&b").stdout.strip() == '1 "a&b"'
    refused = crowded.run("exec", "--", "go", '"&calc')
    assert refused.returncode == 126 and "batch file" in refused.stderr


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


def test_fix_gives_the_environment_its_variable_and_undo_takes_it_back(crowded):
    before = files_of(crowded.home / "venv")
    assert crowded.run("fix", "--level", "runtime").returncode == 2
    fixed = crowded.run("fix", "--yes", "--level", "runtime")
    assert fixed.returncode == 0, fixed.stdout + fixed.stderr
    assert crowded.execute(crowded.python, "-c", SHOW).stdout.strip() == "1"
    assert (crowded.home / "AppData/Local/rocmcheck/fix-1.json").exists()
    assert crowded.run("fix", "--undo", "--yes").returncode == 0
    assert files_of(crowded.home / "venv") == before


def test_fix_takes_a_wrong_variable_out_of_the_account_and_undo_puts_it_back(windows):
    # Telling the desktop starts Wine's, which removes all display adapters but its own.
    windows.gpu("gfx1032", has_class=False).wheel("gfx1032").account(HIP_VISIBLE_DEVICES="1")
    windows.passive().fails_only("visibility.filter", "hides every GPU")
    fixed = windows.run("fix", "--yes", "--level", "runtime")
    assert fixed.returncode == 0, fixed.stdout + fixed.stderr
    windows.runtime().is_healthy()
    assert windows.run("fix", "--undo", "--yes").returncode == 0
    assert windows.execute(windows.python, "-c", SHOW).stdout.strip() == "1"


def test_fix_installs_the_device_package_with_pip_and_undo_restores_every_file(windows, tmp_path):
    """rocmcheck runs from the environment's own Scripts, as it does when its wheel is installed."""
    windows.gpu("gfx1031").wheel("gfx1031")
    content = {str(path.relative_to(windows.site)): data for path, data in files_of(windows.site).items()}
    code = {name: data for name, data in content.items() if "gfx1031" in name and "dist-info" not in name}
    of_torch = {name: data for name, data in content.items() if name.startswith("torch/") and name not in code}
    device = "amd-torch-device-gfx1031; extra == 'device-gfx1031'"
    add_wheel(tmp_path / "index", "torch", ROCM_TORCH, device, files=of_torch, extra="device-gfx1031")
    add_wheel(tmp_path / "index", "amd-torch-device-gfx1031", ROCM_TORCH, files=code)
    for name in [*code, f"amd_torch_device_gfx1031-{ROCM_TORCH}.dist-info"]:
        windows.remove(windows.site / name)
    windows.write(
        windows.site / f"torch-{ROCM_TORCH}.dist-info/RECORD", "".join(f"{name},,\n" for name in of_torch).encode()
    )
    shutil.copytree(windows.path("Python312/Lib/site-packages/pip"), windows.site / "pip")
    windows.exe = shutil.copy(windows.exe, windows.home / "venv/Scripts")
    before = files_of(windows.home / "venv")

    with serving(tmp_path / "index") as index:
        fixed = windows.env(PIP_DISABLE_PIP_VERSION_CHECK=1).run("fix", "--yes", "--level", "runtime", "--index", index)
    assert fixed.returncode == 0, fixed.stdout + fixed.stderr
    windows.runtime().is_healthy()
    undone = windows.run("fix", "--undo", "--yes")
    assert undone.returncode == 0, undone.stdout + undone.stderr
    assert files_of(windows.home / "venv") == before


LINUX_WORDS = re.compile(
    r"sudo|dmesg|LD_LIBRARY|/dev/|\bexport |\bapt\b|ulimit|amdgpu|HSA_ENABLE|=10\.3\.0|linux-firmware"
)


@pytest.mark.parametrize(
    ("message", "meaning"),
    [
        (
            'OSError: [WinError 126] Das angegebene Modul wurde nicht gefunden. Error loading "shm.dll"',
            "cannot find a DLL",
        ),
        ("Process finished with exit code -1073741819", "crashed in native code"),
        ("Windows fatal exception: code 0xc0000139", "lacks a function"),
        ("OSError: The paging file is too small for this operation to complete. (os error 1455)", "commit"),
        ("RuntimeError: No HIP GPUs are available", "GPU"),
        ("Memory access fault by GPU node-1", "GPU"),
        ("RX 6650 XT", "does nothing on Windows"),
    ],
)
def test_explain_knows_windows_messages_and_gives_no_advice_for_linux(windows, message, meaning):
    said = windows.gpu("gfx1032").wheel("gfx1032").run("explain", message).stdout
    assert meaning in " ".join(said.split()) and not LINUX_WORDS.search(said), said


def test_a_paste_from_windows_gets_no_advice_for_linux_on_linux(machine):
    paste = "C:\\Program Files\\AMD\nAMD Radeon RX 6650 XT\nRuntimeError: HIP error: invalid device function"
    said = machine.gpu("gfx1032").wheel("gfx1030").run("explain", stdin=paste).stdout
    assert "another machine" in said and "override." not in said and not LINUX_WORDS.search(said), said


def test_kernels_reads_a_wheel_under_any_name(windows):
    with zipfile.ZipFile(windows.home / "ü 测试.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        wheel.write(artifacts.windows_library(("gfx1100",)), "torch/lib/torch_hip.dll")
    path = windows.spelled(windows.home / "ü 测试.whl")
    assert "gfx1100" in windows.run("kernels", path).stdout
    assert [windows.run("kernels", path, "--target", one).returncode for one in ("gfx1100", "gfx942")] == [0, 1]


def test_image_gives_the_verdict_that_it_gives_on_linux(windows, tmp_path):
    layout = Layout(windows.home / "läyout")
    layout.image(RootFolder(tmp_path / "root").pytorch("gfx942", "gfx1100", rocblas=["gfx942"]).layer())
    with tarfile.open(windows.home / "image.tar", "w") as tar:
        tar.add(layout.folder, ".")
    options = ("--format", "json", "--target", "gfx942,gfx1100")
    on_linux = Report(windows.linux.run("image", layout.folder, *options))
    on_linux.fails_only("kernels.rocblas")
    for source in (windows.spelled(layout.folder), "oci-archive:C:\\users\\alice\\image.tar"):
        assert Report(windows.run("image", source, *options))["findings"] == on_linux["findings"]

    largest = max((layout.folder / "blobs/sha256").iterdir(), key=lambda blob: blob.stat().st_size)
    largest.write_bytes(largest.read_bytes()[:4] + b"time" + largest.read_bytes()[8:])
    damaged = windows.run("image", "läyout")
    assert damaged.returncode == 2 and "digest" in damaged.stderr, damaged.stderr


def test_what_cannot_work_there_says_why(windows):
    for arguments, cause in [
        (("--pid", "4"), "Windows does not tell"),
        (("--libtorch",), "only a Python's PyTorch"),
        (("--python", "C:\\nowhere\\python.exe"), "no such program"),
        (("-o", "C:\\nowhere\\report.json"), "WinError 3"),
        (("--from", "C:\\windows"), "not a regular file"),
    ]:
        refused = windows.run(*arguments)
        assert refused.returncode == 2 and cause in refused.stderr, refused.stderr
