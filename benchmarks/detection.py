"""Injects faults into the stand-in device, and prints which of them rocmcheck and two common habits find."""

import functools
import json
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from bed.machine import Machine
from bed.stacks import NEW

HABITS = Path(__file__).with_name("habits.py")


class Site(NamedTuple):
    """The kernel that is spoilt, and what rocmcheck must then name."""

    kernel: str
    operator: str
    phase: str


SITES = [
    Site("sum", "sum", "forward"),
    Site("gelu", "gelu", "forward"),
    Site("addmm", "addmm", "forward"),
    Site("bmm", "bmm", "forward"),
    Site("convolution", "convolution", "forward"),
    Site("max_pool2d_with_indices", "max_pool2d_with_indices", "forward"),
    Site("_log_softmax", "_log_softmax", "forward"),
    Site("scaled_dot_product_attention", "scaled_dot_product_attention", "forward"),
    Site("threshold_backward", "relu", "backward"),
    Site("convolution_backward", "convolution", "backward"),
    Site("max_pool2d_with_indices_backward", "max_pool2d_with_indices", "backward"),
    Site("native_layer_norm_backward", "layer_norm", "backward"),
    Site("addcdiv", "addcdiv_", "update"),
]
KINDS = {
    "Unwritten": "unwritten:{}",
    "NaN": "nan:{}",
    "0.1 % off in fp32": "scale:{}:dtype=Float",
    "One wrong element": "element:{}",
    "Last rows only": "tail:{}",
    "fp16 only": "element:{}:dtype=Half",
    "Strided inputs only": "element:{}:strided",
    "Every fifth call": "element:{}:every=5",
}


def with_fault(machine: Machine, fault: str) -> Machine:
    """It calls itself a CUDA build, which spares each run the search among ROCm's workarounds."""
    return machine.standin_only().torch(NEW.torch, cuda="12.8").faults(fault)


def is_named(machine: Machine, site: Site) -> bool:
    """Whether the run fails, and every failure names that operator in that phase."""
    report = machine.check("--torch-device", "cuda:0", "--only", "numerics.*", "--timeout", 600)
    name = f"aten::{site.operator}" + (" (backward) " if site.phase == "backward" else " ")
    titles = [report.finding(check)["title"] for check in report.failures]
    return bool(report.status == 1 and all(title.startswith(name) for title in titles))


def habits(machine: Machine) -> tuple[bool, bool]:
    """Whether "the loss went down" and allclose raise an alarm."""
    answers = json.loads(machine.execute(machine.python, HABITS).stdout)
    return not answers["loss_went_down"], not answers["allclose"]


def try_fault(folder: Path, pattern: str, site: Site) -> tuple[bool, ...]:
    fault = pattern.format(site.kernel)
    machine = with_fault(Machine(folder / fault.replace(":", "-"), NEW), fault)
    named = is_named(machine, site)
    if not named:
        print("missed:", fault, file=sys.stderr)
    return True, named, *habits(machine)


def main(folder: Path) -> int:
    print("| Fault | Injected | rocmcheck names the operator | The loss does not go down | `allclose` fails |")
    print("|---|---|---|---|---|")
    totals = [0, 0, 0, 0]
    for kind, pattern in KINDS.items():
        with ThreadPoolExecutor(2) as pool:
            found = list(pool.map(functools.partial(try_fault, folder, pattern), SITES))
        counts = [sum(column) for column in zip(*found)]
        totals = [total + count for total, count in zip(totals, counts)]
        print(f"| {kind} | {' | '.join(map(str, counts))} |", flush=True)
    print(f"| **All** | {' | '.join(f'**{total}**' for total in totals)} |")
    alarms = habits(Machine(folder / "healthy", NEW).standin_only().env(STANDIN_VARIANTS="reorder,winograd,flush,ties"))
    print(f"\nOn a healthy device with every variant: loss alarm {alarms[0]}, allclose alarm {alarms[1]}")
    return 0 if totals[0] == totals[1] else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(Path(temporary)))
