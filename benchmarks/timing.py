import statistics
import subprocess
import time
from typing import Any


def seconds(*command: Any, **options: Any) -> float:
    started = time.perf_counter()
    process = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **options)
    assert process.returncode in (0, 1), process.stderr
    return time.perf_counter() - started


def alternating_medians(*commands: list[Any], runs: int) -> list[float]:
    """The commands take turns, so that a change in the machine's load hits them alike."""
    rounds = [[seconds(*command) for command in commands] for _ in range(runs)]
    return [statistics.median(times) for times in zip(*rounds)]


def peak_mib(*command: Any, **options: Any) -> float:
    """The resident memory of the command or of its largest child."""
    process = subprocess.run(["/usr/bin/time", "--format=%M", *command], capture_output=True, text=True, **options)
    assert process.returncode in (0, 1), process.stderr
    return int(process.stderr.split()[-1]) / 1024


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def ratio_row(what: str, ours: float, against: str, theirs: float, target: str) -> None:
    row(what, f"{ours:.3g} s", f"{against}, {theirs:.3g} s", f"{ours / theirs:.3g}", target)
