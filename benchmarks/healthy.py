"""Runs healthy stand-in devices over seeds, variants and PyTorch versions, and counts false alarms."""

import collections
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from bed.machine import Machine
from bed.stacks import NEW, OLD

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
    closest: dict[str, float] = {}
    for report in reports:
        (measured,) = report["facts"]["measured"]["runs"]
        for result in (one for part in measured["groups"] + measured["workloads"] for one in part["operators"]):
            if result["tolerance"]:
                closest[result["dtype"]] = max(closest.get(result["dtype"], 0), result["error"] / result["tolerance"])
    accuracies = [
        one["on_cpu"]["accuracy"]
        for report in reports
        for one in report["workloads"]
        if one["name"] in ("mnist", "cifar")
    ]
    verdicts = collections.Counter(report["verdict"] for report in reports)
    print(f"{RUNS} healthy runs, {dict(collections.Counter(map(extent_of, range(RUNS))))}: {dict(verdicts)}")
    print(
        "Largest error as a share of its bound:", {dtype: round(share, 2) for dtype, share in sorted(closest.items())}
    )
    print(f"Lowest accuracy of the MNIST or CIFAR CNN on the CPU: {100 * min(accuracies):.1f} %")
    return 1 if verdicts["fail"] or verdicts["error"] else 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(Path(temporary)))
