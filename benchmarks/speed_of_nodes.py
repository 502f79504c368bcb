"""The part of speed.py for health and soak."""

import os
import statistics
import sys
import time
from pathlib import Path

from bed.machine import Machine
from bed.nodes import mi300x_node
from bed.stacks import BINARY, DEBIAN_ROCM, NEW, OLD, PROJECT
from timing import ratio_row, row, seconds

# The soak's own loop against the same products with nothing around them, in turns.
COST_OF_CHECKING = """
import statistics, sys, time, torch
sys.path.insert(0, sys.argv[1])
import loads
loads.start("cuda:0", 0)
products = loads.Products(sys.argv[2], loads.choose_size(sys.argv[2])["size"])
loads.current = products
checked, bare = [], []
for _ in range(15):
    done = loads.work(0.25)
    checked.append(done["seconds"] / done["results"])
    started = time.perf_counter()
    for _ in range(done["results"]):
        torch.mm(products.left, products.right, out=products.result)
    bare.append((time.perf_counter() - started) / done["results"])
print(statistics.median(checked), statistics.median(bare))
"""


def health(folder: Path) -> None:
    node = Machine(folder / "health", OLD)
    mi300x_node(node, target="gfx90a")
    own = node.full_environment
    theirs = node.env(LD_LIBRARY_PATH=OLD.library_folders[0], PATH=f"{node.root}/bin:/usr/bin").full_environment
    rounds = [
        (seconds(BINARY, "health", env=own), seconds(DEBIAN_ROCM / "bin/rocminfo", env=theirs)) for _ in range(31)
    ]
    ours, rocminfo = map(statistics.median, zip(*rounds))
    ratio_row("`health`, 8 GPUs", ours, "`rocminfo`", rocminfo, "1")


def checking(folder: Path) -> None:
    node = mi300x_node(Machine(folder / "checking", NEW), 1).wheel("gfx942")
    for dtype in ("float16", "bfloat16", "float32", "float64"):
        script = node.execute(node.python, "-Bc", COST_OF_CHECKING, PROJECT / "src/workloads/soak", dtype)
        checked, bare = map(float, script.stdout.split())
        ratio_row(f"A soak's {dtype} product, checked", checked, "unchecked", bare, "1.1")


def resident_mib(node: Machine) -> float:
    pages = [int(Path(entry).with_name("statm").read_text().split()[1]) for entry in node.processes()]
    return sum(pages) * os.sysconf("SC_PAGE_SIZE") / (1 << 20)


def soak_memory(folder: Path) -> None:
    node = mi300x_node(Machine(folder / "soak", NEW), 1).wheel("gfx942").env(STANDIN_MEMORY=256 << 20)
    peaks = [0.0] * 10
    with node.start(BINARY, "soak", "--for", "10m", "--quiet") as process:
        started = time.monotonic()
        while (minute := int((time.monotonic() - started) / 60)) < len(peaks):
            peaks[minute] = max(peaks[minute], resident_mib(node))
            time.sleep(3)
        said = process.communicate()
    if process.returncode != 0:
        sys.exit(f"the soak failed: {said}")
    first, last = peaks[0], peaks[-1]
    row("A soak's memory, in minute 10", f"{last:.0f} MiB", f"minute 1, {first:.0f} MiB", f"{last / first:.3g}", "1")
