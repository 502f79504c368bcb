"""Runs healthy stand-in devices over seeds, variants and PyTorch versions, and counts false alarms."""

import collections
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from bed.machine import Machine
from bed.stacks import NEW, OLD
from margins import print_summary

RUNS = 200
VARIANTS = ["none", "reorder", "winograd,ties", "flush,reorder", "reorder,winograd,flush,ties", "ties", "winograd"]
EXTENTS = {
    "full": ["--level", "full", "--skip", "numerics.throughput"],
    "standard": [],
    "sweep": ["--only", "numerics.*"],
}


def extent_of(seed: int) -> str:
    if seed % 55 == 0:
        return "full"
    return "standard" if seed % 5 == 0 else "sweep"


def run(folder: Path, seed: int) -> Any:
    machine = Machine(folder / str(seed), (OLD, NEW)[seed % 2]).standin_only(devices=2)
    machine.env(STANDIN_VARIANTS=VARIANTS[seed % len(VARIANTS)])
    options = ["--torch-device", f"cuda:{seed // 2 % 2}", "--seed", seed, "--timeout", 600]
    report = machine.check(*options, *EXTENTS[extent_of(seed)])
    print(seed, report["verdict"], report.problems() if report["verdict"] != "pass" else "", file=sys.stderr)
    return report


def main(folder: Path) -> int:
    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(lambda seed: run(folder, seed), range(RUNS)))
    print("Extents:", dict(collections.Counter(map(extent_of, range(RUNS)))))
    return 0 if print_summary(reports) else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(Path(temporary)))
