"""`verify` on real programs over the stand-in: false alarms, injected faults, and speed."""

import functools
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from bed.machine import Machine
from bed.stacks import BINARY, NEW
from bed.watching import ALL_VARIANTS, PROGRAMS, command_of, judged_calls, verify, with_libraries, without_cures
from timing import ratio_row, row

SEEDS = 20
VARIANTS = [ALL_VARIANTS, "none", "reorder,ties", "winograd,split", "widen,flush"]
ATTENTION = "scaled_dot_product_attention"
FAULTS = {
    "qwen2": f"""element:mm:dtype=BFloat16 tail:mm:above=100000 element:addmm:every=7 nan:silu:every=19
        element:neg element:rsqrt scale:mean unwritten:pow tail:sum:dtype=Float element:embedding_dense_backward
        element:_log_softmax tail:_log_softmax_backward_data scale:nll_loss_forward element:cos tail:cat:dtype=BFloat16
        element:{ATTENTION}:backend=flash first_mask:{ATTENTION} tail:{ATTENTION}_backward element:argmax
        element:topk element:cumsum:dtype=Long tail:_foreach_addcdiv:dtype=BFloat16 tail:linalg_vector_norm""",
    "resnet18": """element:convolution:above=2000000 scale:convolution:every=7 tail:convolution_backward:above=2000000
        nan:native_batch_norm:dtype=Half unwritten:running_mean element:native_batch_norm_backward
        tail:max_pool2d_with_indices element:max_pool2d_with_indices_backward tail:threshold_backward:dtype=Half
        scale:mean:above=10000 unwritten:_foreach_add:above=2000000 scale:_foreach_mul:above=2000000""",
    "compiled": """element:gelu scale:gelu_backward tail:native_layer_norm element:native_layer_norm_backward
        scale:mse_loss tail:mse_loss_backward unwritten:_fused_adam element:addmm:every=7 scale:mm:strided tail:sum""",
    "ddp": """element:tanh:device=1 scale:tanh_backward:device=1 tail:addmm:device=1:every=7 scale:mm:device=1
        unwritten:sum:device=1 scale:_foreach_add:device=1""",
}


def machine_in(folder: Path) -> Any:
    return without_cures(with_libraries(Machine(Path(tempfile.mkdtemp(dir=folder)), NEW))).env(OMP_NUM_THREADS=1)


def run_healthy(folder: Path, name: str, seed: int) -> tuple[bool, float]:
    machine = machine_in(folder).env(STANDIN_VARIANTS=VARIANTS[seed % len(VARIANTS)])
    command = command_of(machine, name, seed)
    unwatched, report = machine.execute(*command).stdout, verify(machine, command)
    is_same = "weights" in unwatched and report.printed == unwatched
    print(name, seed, report["verdict"], is_same, report.problems(), file=sys.stderr)
    shares = [call["error"] / call["bound"] for call in judged_calls(report) if call["bound"]]
    return is_same and report["verdict"] == "pass" and report.status == 0, max(shares)


def healthy(folder: Path) -> None:
    for name in PROGRAMS:
        with ThreadPoolExecutor(2) as pool:
            passed, shares = zip(*pool.map(functools.partial(run_healthy, folder, name), range(SEEDS)))
        row(name, f"{sum(passed)} of {SEEDS} pass with identical output", f"{max(shares):.2f} of the bound")


def names_its_operator(report: Any, fault: str) -> bool:
    kernel = fault.split(":")[1].removeprefix("native_").removesuffix("_data").removesuffix("_forward")
    stem = kernel.removesuffix("_backward").removesuffix("_dense")
    # These kernels run inside the operator that a program calls.
    stem = {"running_mean": "batch_norm", "linalg_vector_norm": "_foreach_norm", ATTENTION: "attention"}.get(stem, stem)
    return any(stem in finding["title"] for finding in report["findings"] if finding["status"] == "fail")


def level_options(level: str, fault: str) -> list[Any]:
    return ["--torch-device", "cuda:1" if "device=1" in fault else "cuda:0", "--level", level, "--timeout", 600]


def calls_met_by_check(folder: Path, level: str, faults: list[str]) -> dict[str, set[str]]:
    """A check that never makes a fault's call cannot name it, and need not be run with it."""
    machine = machine_in(folder).faults(*(f"noted:{fault.split(':', 1)[1]}" for fault in faults))
    listed = subprocess.check_output([BINARY, "explain", "--format", "markdown"], text=True).split("`")
    met = {}
    for check in dict.fromkeys(one for one in listed if one.startswith(("numerics.", "workload."))):
        notes = machine.home / check
        notes.touch()
        machine.env(STANDIN_NOTES=notes).run(*level_options(level, "device=1"), "--only", check)
        met[check] = set(notes.read_text().split())
    return met


def level_names(folder: Path, level: str, met: dict[str, set[str]], fault: str) -> bool:
    machine = machine_in(folder).faults(fault)
    checks = [check for check, calls in met.items() if fault.split(":", 1)[1] in calls]
    return any(names_its_operator(machine.check(*level_options(level, fault), "--only", one), fault) for one in checks)


def try_fault(folder: Path, met: dict[str, Any], name: str, fault: str) -> list[bool]:
    machine = machine_in(folder)
    command = command_of(machine, name)
    by_verify = names_its_operator(verify(machine.faults(fault), command), fault)
    matters = by_verify or machine.execute(*command).stdout != machine.faults().execute(*command).stdout
    by_standard = level_names(folder, "standard", met["standard"], fault)
    # The full level has all the cases of the standard one.
    by_full = by_standard or level_names(folder, "full", met["full"], fault)
    print(name, fault, matters, by_verify, by_standard, by_full, file=sys.stderr)
    return [True, matters, by_verify, by_standard, by_full]


def faults(folder: Path) -> None:
    every_fault = " ".join(FAULTS.values()).split()
    row("Program", "Injected", "Change a result", "`verify` names", "Standard level", "Full level")
    with ThreadPoolExecutor(2) as pool:
        levels = ("standard", "full")
        met = dict(zip(levels, pool.map(lambda level: calls_met_by_check(folder, level, every_fault), levels)))
        for name, listed in FAULTS.items():
            outcomes = pool.map(functools.partial(try_fault, folder, met, name), listed.split())
            row(name, *(str(sum(column)) for column in zip(*outcomes)))


def speed(folder: Path) -> None:
    machine = with_libraries(Machine(folder / "speed", NEW)).env(STANDIN_MEMORY=16 << 30)

    def measure(*command: Any) -> tuple[float, float, float]:
        started = time.perf_counter()
        process = machine.execute("/usr/bin/time", "--format=%M", *command)
        assert process.returncode == 0, process.stderr
        return time.perf_counter() - started, float(process.stdout), int(process.stderr.split()[-1]) / 1024

    for name in ("resnet18", "0.5B", "small"):
        command = [machine.python, Path(__file__).with_name("long_programs.py"), name]
        plain, watched = measure(*command), measure(BINARY, "verify", "--", *command)
        ratio_row(f"`verify`, {name}", watched[0], "unwatched", plain[0], "1.5")
        ratio_row("The same, without starting", watched[1], "unwatched", plain[1], "")
        row("The same, more memory", f"{watched[2] - plain[2]:.0f} MiB", "", "", "1024 MiB")


if __name__ == "__main__":
    parts = {"healthy": healthy, "faults": faults, "speed": speed}
    with tempfile.TemporaryDirectory() as temporary:
        for part in sys.argv[1:] or parts:
            parts[part](Path(temporary))
