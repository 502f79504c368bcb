"""Each package, installed outside the checkout, does the main job."""

import re
import shutil
import subprocess

import pytest

from bed import images
from bed.artifacts import run
from bed.machine import Report
from bed.services import require_file, require_namespaces
from bed.stacks import PROJECT

DIST = PROJECT / "build/dist"
DATA_FILES = [
    "bash-completion/completions/rocmcheck",
    "fish/vendor_completions.d/rocmcheck.fish",
    "man/man1/rocmcheck.1.gz",
    "rocmcheck/report.schema.json",
    "rocmcheck/slurm/health-check",
    "zsh/site-functions/_rocmcheck",
]


def package(pattern):
    require_file(DIST / "SHA256SUMS")
    (found,) = DIST.glob(pattern)
    return found


def assert_does_the_main_job(machine, binary):
    machine.gpu("gfx1032").wheel("gfx1030").binary = binary
    report = machine.check("--only", "workload.linear")
    report.fails_only("override.needed", "gfx1032", "HSA_OVERRIDE_GFX_VERSION=10.3.0")
    assert report["environment"]["verified"] == "workloads"


def test_the_portable_binary_needs_only_glibc_2_28(each_machine, tmp_path):
    binary = shutil.copy(package("rocmcheck"), tmp_path)
    versions = re.findall(r"\b(GLIBC|GLIBCXX|CXXABI|GCC)_([\d.]+)", run("objdump", "--dynamic-syms", binary))
    assert {library for library, _ in versions} == {"GLIBC"}
    assert max(int(version.split(".")[1]) for _, version in versions) <= 28
    needed = {name.split(".so")[0] for name in run("patchelf", "--print-needed", binary).split()}
    assert needed <= {"libc", "libm", "libdl", "libpthread", "librt", "ld-linux-x86-64"}
    assert run("patchelf", "--print-rpath", binary).strip() == ""
    assert_does_the_main_job(each_machine, binary)


def test_the_portable_binary_runs_on_a_real_glibc_2_28():
    binary = package("rocmcheck")
    (loader,) = PROJECT.glob("build/test-bed/portable/*/sysroot/lib64/ld-2.28.so")
    assert "aten::sum" in run(loader, "--library-path", loader.parent, binary, "demo")


def test_pip_puts_it_on_the_path(machine, tmp_path):
    run("/usr/bin/python3", "-m", "venv", tmp_path / "venv")
    run(tmp_path / "venv/bin/pip", "install", "--no-index", package("*linux*.whl"))
    assert_does_the_main_job(machine, tmp_path / "venv/bin/rocmcheck")
    run(tmp_path / "venv/bin/pip", "uninstall", "--yes", "rocmcheck")
    assert not (tmp_path / "venv/bin/rocmcheck").exists()


def test_the_rpm_installs_and_needs_only_glibc(machine, tmp_path):
    require_namespaces()
    requirements = run("rpm", "--query", "--requires", "--package", package("*.rpm")).splitlines()
    assert [line for line in requirements if not line.startswith("rpmlib")] == ["glibc >= 2.28"]
    run("rpm", "--root", tmp_path / "root", "--install", "--nodeps", "--force-debian", package("*.rpm"))
    assert all((tmp_path / "root/usr/share" / name).is_file() for name in DATA_FILES)
    assert_does_the_main_job(machine, tmp_path / "root/usr/bin/rocmcheck")


def test_the_deb_passes_lintian():
    lintian = subprocess.run(
        ["lintian", "--fail-on", "error,warning", package("*.deb")], capture_output=True, text=True
    )
    assert lintian.returncode == 0, lintian.stdout + lintian.stderr


def test_the_deb_and_the_containerfile_work_on_a_clean_debian(machine, tmp_path):
    require_namespaces()
    deb, root = package("*.deb"), tmp_path / "root"
    run("unshare", "--mount", "debootstrap", "--variant=minbase", "bookworm", root)
    buildah = images.buildah_in(tmp_path)
    container = buildah("from", "scratch")
    buildah("add", container, root, "/")
    buildah("commit", container, "clean-debian")

    shutil.copy(deb, root / "package.deb")
    run("chroot", root, "dpkg", "--install", "/package.deb")
    assert "aten::sum" in run("chroot", root, "rocmcheck", "demo")
    assert_does_the_main_job(machine, root / "usr/bin/rocmcheck")

    base = ["--build-arg", "BASE=localhost/clean-debian", "--pull-never"]
    buildah("build", "--isolation=chroot", *base, "--file", PROJECT / "packaging/Containerfile", "--tag", "tool", DIST)
    layout = images.Layout(tmp_path / "layout").image(images.RootFolder(tmp_path / "app").pytorch("gfx942").layer())
    inside = ["run", "--isolation=chroot", "--volume", f"{layout}:/app", buildah("from", "tool"), "rocmcheck"]
    output = buildah(*inside, "image", "/app", "--target", "gfx942", "--format", "json")
    Report(subprocess.CompletedProcess([], 0, output, "")).is_healthy()


def test_cmake_installs_from_a_clone(machine, tmp_path):
    if not (PROJECT / ".git").exists():
        pytest.skip("this is no git checkout")
    clone, prefix = tmp_path / "clone", tmp_path / "prefix"
    run("git", "clone", f"file://{PROJECT}", clone)
    # With the flags of the build under test, ccache has every object.
    run("cmake", "--preset", "dev", "-DROCMCHECK_TESTS=OFF", cwd=clone)
    run("cmake", "--build", "--preset", "dev", cwd=clone)
    run("cmake", "--install", clone / "build/dev", "--prefix", prefix)
    shutil.rmtree(clone)
    assert all((prefix / "share" / name).is_file() for name in DATA_FILES)
    assert_does_the_main_job(machine, prefix / "bin/rocmcheck")
    assert machine.check("--cpu-only", "--libtorch", "--only", "workload.linear").is_healthy()["workloads"]
