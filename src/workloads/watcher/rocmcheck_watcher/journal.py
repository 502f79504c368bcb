"""What rocmcheck tells the watcher, and what the watcher writes back. Processes can end without notice."""

import collections
import json
import mmap
import os
import threading
from typing import Any, Counter, Dict

NAME_BYTES = 96
RUNNING_BYTES = 1 << 16
FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

with open(os.path.join(FOLDER, "settings.json"), encoding="utf-8") as settings_file:
    SETTINGS: Dict[str, Any] = json.load(settings_file)


def own_rank() -> Any:
    for name in ("RANK", "SLURM_PROCID", "OMPI_COMM_WORLD_RANK"):
        if os.environ.get(name, "").isdigit():
            return int(os.environ[name])
    return None


class Journal:
    """One for each process."""

    def __init__(self) -> None:
        self.stem = os.path.join(FOLDER, str(os.getpid()))
        self.lock = threading.RLock()
        self.calls = 0
        self.judged = 0
        self.unjudged: Counter[str] = collections.Counter()
        self.notes: Dict[str, bool] = {}
        self.running: Any = None

    def enter(self, padded_name: bytes) -> None:
        """The running call lies in a file, where it is still to be found after a crash."""
        if self.running is None:
            with open(self.stem + ".running", "w+b") as file:
                file.truncate(RUNNING_BYTES)
                self.running = mmap.mmap(file.fileno(), RUNNING_BYTES)
        self.running[:NAME_BYTES] = padded_name

    def describe_running(self, entry: Dict[str, Any]) -> None:
        """Only the first of a kind is worth the time, and it is the likeliest to crash."""
        line = json.dumps(dict(entry, rank=own_rank())).encode() + b"\0"
        if len(line) < RUNNING_BYTES:
            self.running[: len(line)] = line

    def leave(self) -> None:
        self.running[0] = 0

    def add(self, kind: str, entry: Dict[str, Any]) -> None:
        line = json.dumps({kind: dict(entry, rank=own_rank())}, allow_nan=False)
        with self.lock, open(self.stem + ".lines", "a", encoding="utf-8") as file:
            file.write(line + "\n")

    def save_counts(self) -> None:
        if not self.calls:
            return
        with self.lock:
            counts = {"calls": self.calls, "judged": self.judged, "unjudged": dict(self.unjudged), **self.notes}
            with open(self.stem + ".draft", "w", encoding="utf-8") as file:
                json.dump(counts, file)
            os.replace(self.stem + ".draft", self.stem + ".counts")
