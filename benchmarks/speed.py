"""Times rocmcheck against what it is measured by, both in one run, and prints the table of docs/benchmarks.md."""

import collections
import functools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import speed_of_images
import speed_of_nodes
from bed.machine import Machine
from bed.stacks import BINARY, DEBIAN_ROCM, NEW, OLD, TEST_BED
from timing import peak_mib, ratio_row, row, seconds

ROCSPARSE = next((TEST_BED / "rocsparse").rglob("librocsparse.so.*.*"))


def median_of(measure: Callable[[], float], runs: int) -> float:
    return statistics.median(measure() for _ in range(runs))


def on_machine(machine: Machine, *command: Any) -> float:
    return seconds(*command, env=machine.full_environment)


def until_sum_fails(machine: Machine) -> float:
    started = time.perf_counter()
    with machine.start(BINARY) as process:
        next(line for line in process.stderr if "aten::sum" in line)
        elapsed = time.perf_counter() - started
        process.kill()
    return elapsed


def levels(folder: Path) -> None:
    import_torch = median_of(lambda: seconds(NEW.python, "-c", "import torch"), 5)
    healthy = Machine(folder / "healthy", NEW).gpu("gfx1030").wheel("gfx1030")
    ratio_row("Standard level", median_of(lambda: on_machine(healthy, BINARY), 3), "`import torch`", import_torch, "5")
    apu = (
        Machine(folder / "apu", NEW)
        .gpu("gfx90c")
        .wheel("gfx900")
        .env(HSA_OVERRIDE_GFX_VERSION="9.0.0")
        .faults("unwritten:sum")
    )
    ratio_row(
        "Until a wrong `aten::sum` is shown",
        median_of(lambda: until_sum_fails(apu), 3),
        "`import torch`",
        import_torch,
        "3",
    )
    started = time.perf_counter()
    peak = peak_mib(BINARY, "--level", "full", env=healthy.full_environment)
    ratio_row("Full level", time.perf_counter() - started, "`import torch`", import_torch, "60")
    row("Full level, largest process", f"{peak:.0f} MiB", "", "", "3072 MiB")


def passive_level(folder: Path) -> None:
    times = {}
    for count in (1, 16, 64):
        machine = Machine(folder / f"passive{count}", OLD).wheel("gfx1030")
        for _ in range(count):
            machine.gpu("gfx1030")
        times[count] = median_of(functools.partial(on_machine, machine, BINARY, "--level", "passive"), 21)
        if count == 1:
            machine.env(LD_LIBRARY_PATH=OLD.library_folders[0], PATH=f"{machine.root}/bin:/usr/bin")
            assert "gfx1030" in machine.execute(DEBIAN_ROCM / "bin/rocminfo").stdout
            rocminfo = median_of(functools.partial(on_machine, machine, DEBIAN_ROCM / "bin/rocminfo"), 21)
            ratio_row("Passive level", times[1], "`rocminfo`", rocminfo, "0.5")
            for command in (["env"], ["exec", "--", "/usr/bin/true"]):
                machine.environment.pop("LD_LIBRARY_PATH", None)
                own = median_of(functools.partial(on_machine, machine, BINARY, *command), 21)
                ratio_row(f"`{command[0]}`", own, "`rocminfo`", rocminfo, "0.5")
    ratio_row("Passive level, 64 GPUs", times[64], "16 GPUs", times[16], "4")


def many_packages(folder: Path) -> None:
    """Each package has 100 files, and every fifth a library."""
    times = {}
    for count in (250, 1000):
        machine = Machine(folder / f"packages{count}", OLD).gpu("gfx1030").wheel("gfx1030")
        for number in range(count):
            name = f"package{number}"
            files = [f"{name}/module{i}.py,sha256={i:043},1" for i in range(100)]
            if number % 5 == 0:
                files.append(f"{name}/_native.so,,")
                machine.extension(f"{name}/_native.so", needs=("libc.so.6",))
            machine.package(name, "1.0").write(machine.site / f"{name}-1.0.dist-info/RECORD", "\n".join(files))
        times[count] = median_of(functools.partial(on_machine, machine, BINARY, "--level", "passive"), 21)
    ratio_row("Passive level, 1,000 packages", times[1000], "250 packages", times[250], "4")


def many_environments(folder: Path) -> None:
    def passive(machine: Machine) -> float:
        return median_of(functools.partial(on_machine, machine, BINARY, "--level", "passive"), 21)

    machine = Machine(folder / "environments", OLD).gpu("gfx1030").wheel("gfx1030")
    active, with_one = machine.environment["VIRTUAL_ENV"], passive(machine)
    for number in range(19):
        machine.wheel("gfx1030", venv=f"project{number}/venv").env(VIRTUAL_ENV=active)
    assert len(machine.passive()["applications"]) == 20
    with_twenty = passive(machine)
    ratio_row("Passive level, 20 environments", with_twenty, "one", with_one, "5")
    for number in range(1_000_000):
        data = machine.home / f"data{number % 10}/part{number % 1000}"
        if number < 1000:
            data.mkdir(parents=True)
        os.close(os.open(f"{data}/{number}.jpg", os.O_CREAT))
    ratio_row("The same, beside a million files", passive(machine), "without them", with_twenty, "1")


def inventory() -> None:
    lister = ["perl", DEBIAN_ROCM / "bin/roc-obj-ls", ROCSPARSE]
    listed = subprocess.check_output(lister, text=True).splitlines()
    expected = collections.Counter(line.split()[1].split("--")[1] for line in listed if "--gfx" in line)
    (file,) = json.loads(subprocess.check_output([BINARY, "kernels", "--format", "json", ROCSPARSE]))["files"]
    assert {target["target"]: target["bundles"] for target in file["targets"]} == expected
    ours, theirs = median_of(lambda: seconds(BINARY, "kernels", ROCSPARSE), 11), median_of(lambda: seconds(*lister), 5)
    ratio_row(
        f"`kernels` on rocSPARSE ({file['bundles']} bundles, {len(expected)} targets)",
        ours,
        "`roc-obj-ls`",
        theirs,
        "0.05",
    )
    row("The same, memory", f"{peak_mib(BINARY, 'kernels', ROCSPARSE):.0f} MiB", "", "", "64 MiB")


def comparison(folder: Path) -> None:
    subprocess.run([BINARY, "demo", "healthy", "-o", folder / "0.json"], check=True, capture_output=True)
    reports = [folder / "0.json", *(shutil.copy(folder / "0.json", folder / f"{i}.json") for i in range(1, 1000))]
    ratio_row(
        "`compare`, 1,000 reports",
        seconds(BINARY, "compare", *reports),
        "`jq empty`",
        seconds("jq", "empty", *reports),
        "5",
    )


def main(folder: Path, parts: list[str]) -> None:
    row("What", "rocmcheck", "Against", "Ratio", "Target, at most")
    print("|---|---|---|---|---|")
    steps: dict[str, Callable[[], None]] = {
        "levels": lambda: levels(folder),
        "passive": lambda: passive_level(folder),
        "packages": lambda: many_packages(folder),
        "environments": lambda: many_environments(folder),
        "inventory": inventory,
        "compare": lambda: comparison(folder),
        "health": lambda: speed_of_nodes.health(folder),
        "checking": lambda: speed_of_nodes.checking(folder),
        "soak": lambda: speed_of_nodes.soak_memory(folder),
        "images": lambda: speed_of_images.measure(folder, ROCSPARSE),
    }
    for part in parts or steps:
        steps[part]()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), sys.argv[1:])
