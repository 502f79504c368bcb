"""Programs on the stand-in, with and without `rocmcheck verify`."""

import subprocess
from pathlib import Path

from .machine import Report
from .stacks import TEST_BED

PROGRAMS = ("qwen2", "resnet18", "compiled", "ddp")
ALL_VARIANTS = "reorder,winograd,split,widen,flush,ties"


def with_libraries(machine):
    """Two devices, and torchvision beside the PyTorch and transformers of the newer stack."""
    torchvision = TEST_BED / "torchvision/lib/python3.11/site-packages"
    return machine.standin_only(devices=2).env(PYTHONPATH=torchvision, PYTHONDONTWRITEBYTECODE=1)


def command_of(machine, name, seed=0):
    script = Path(__file__).parent / f"user_programs/{name}.py"
    launcher = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"]
    return [machine.python, *(launcher if name == "ddp" else []), script, seed]


def script(machine, source):
    """The command for a program whose first line imports PyTorch."""
    machine.write(machine.home / "train.py", f"import torch\n{source.strip()}")
    return [machine.python, "train.py"]


def verify(machine, command, *options):
    """The report, with what the program has printed as `printed`."""
    saved = machine.home / "report.json"
    saved.unlink(missing_ok=True)
    process = machine.run("verify", "-o", saved, *options, "--", *command)
    assert saved.exists(), process.stderr
    report = Report(subprocess.CompletedProcess(command, process.returncode, saved.read_text(), process.stderr))
    report.printed = process.stdout
    return report


def judged_calls(report):
    """One for each kind of call."""
    return [one["measured"] | one["id"] for one in report["facts"]["runs"][0]["results"]]


def without_cures(machine):
    """The search for a cure takes most of a failing run's time, and is only for ROCm's builds."""
    return machine.torch(machine.stack.torch, cuda="13.0")
