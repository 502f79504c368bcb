"""The zip and the wheel."""

import re
import zipfile

from bed.artifacts import run
from bed.services import require_file
from bed.stacks import PROJECT
from bed.windows.machine import EXE

DIST = PROJECT / "build/dist"


def package(pattern):
    require_file(DIST / "SHA256SUMS")
    (found,) = DIST.glob(pattern)
    return found


def test_the_zip_holds_the_tested_program_which_needs_only_windows_own_dlls(windows):
    with zipfile.ZipFile(package("*-windows-x64.zip")) as archive:
        assert sorted(archive.namelist()) == ["NOTICES.txt", "README.md", "rocmcheck.exe"]
        assert archive.read("rocmcheck.exe") == EXE.read_bytes()
    needed = set(
        re.findall(
            r"DLL Name: (\w+)", run("x86_64-w64-mingw32-objdump", "-p", EXE).lower().replace("dll name", "DLL Name")
        )
    )
    assert needed == {"advapi32", "bcrypt", "kernel32", "msvcrt", "setupapi", "shell32", "user32", "wevtapi"}


def test_pip_puts_the_program_into_scripts(windows):
    wheel = package("*-win_amd64.whl")
    windows.gpu("gfx1032").wheel("gfx1100").place(wheel.name, wheel)
    pip = ("C:\\Python312\\python.exe", "-m", "pip", "install", "--no-index", "--disable-pip-version-check")
    installed = windows.execute(*pip, f"C:\\{wheel.name}")
    assert installed.returncode == 0, installed.stderr
    windows.exe = "C:\\Python312\\Scripts\\rocmcheck.exe"
    windows.passive().fails_only("kernels.torch")
