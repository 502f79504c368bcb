"""Records the calls of real models with `verify`, and prints the largest of each operator, for the sweep."""

import math
import sys
import tempfile
from pathlib import Path
from typing import Any

from bed.machine import Machine
from bed.stacks import NEW, TEST_BED
from bed.watching import judged_calls, verify, with_libraries, without_cures

NAMES = ["Qwen2.5-0.5B", "Qwen2.5-7B", "U-Net", "VAE", "DiT-XL/2", "Whisper-tiny", "ResNet-50"]


def size_of(call: Any) -> int:
    return int(sum(map(math.prod, call["shapes"])))


def main(folder: Path) -> None:
    machine = without_cures(with_libraries(Machine(folder, NEW))).env(STANDIN_MEMORY=16 << 30)
    machine.write(machine.site / "diffusers.pth", str(next(TEST_BED.glob("diffusers/lib/python3.??/site-packages"))))
    for name in sys.argv[1:] or NAMES:
        report = verify(machine, [machine.python, Path(__file__).with_name("real_models.py"), name])
        calls = judged_calls(report)
        print(f"{name}: {report['verdict']}, status {report.status}, {len(calls)} kinds of call", report.problems())
        print(report.finding("program.watched").text if report.status == 0 else report.errors[-2000:])
        for call in {call["operator"]: call for call in sorted(calls, key=size_of)}.values():
            print("   ", call["label"], flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
