"""Runs the full level on a real, healthy torch device over many seeds, and prints its errors against their bounds."""

import argparse
import functools
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from margins import print_summary


def run(options: argparse.Namespace, seed: int) -> Any:
    command = [options.binary, "--torch-device", options.device, "--level", "full", "--format", "json", "--seed", seed]
    threads = {"OMP_NUM_THREADS": str(max(1, (os.cpu_count() or 1) // options.jobs))}
    output = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, env=os.environ | threads).stdout
    if options.keep:
        (options.keep / f"{seed}.json").write_bytes(output)
    report = json.loads(output)
    alarms = [one["title"] for one in report["findings"] if one["status"] not in ("pass", "skip")]
    print(seed, report["verdict"], *alarms, sep="  ", file=sys.stderr, flush=True)
    return report


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="rocmcheck")
    parser.add_argument("--device", default="cuda:0")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--jobs", type=int, default=1, help="runs at a time; each takes up to 8 GiB of host memory")
    parser.add_argument("--keep", type=Path, help="a folder for the reports")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.runs)
    with ThreadPoolExecutor(options.jobs) as pool:
        return 0 if print_summary(list(pool.map(functools.partial(run, options), seeds))) else 1


if __name__ == "__main__":
    sys.exit(main())
