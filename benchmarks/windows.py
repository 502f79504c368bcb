"""Times rocmcheck.exe under Wine."""

import statistics
import tempfile
from pathlib import Path

from bed.windows.machine import EXE, Windows
from timing import ratio_row, seconds

RUNS = 31


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        windows = Windows(Path(folder)).gpu("gfx1032").wheel("gfx1032").driver_hip().events()
        with windows.exits:
            windows.boot()
            # The simulated kernel slows every call of Wine's, and the passive level does not need it.
            options = {"env": windows.wine_environment | windows.environment, "cwd": windows.home}
            commands = [("--level", "passive"), ("--version",)]
            rounds = [[seconds("wine", EXE, *command, **options) for command in commands] for _ in range(RUNS)]
            passive, version = (statistics.median(times) for times in zip(*rounds))
            ratio_row("Passive level under Wine", passive, "`rocmcheck.exe --version`", version, "3")


main()
