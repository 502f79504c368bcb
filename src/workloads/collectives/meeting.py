"""Lets the tasks of a job tell each other things, through the store of their launcher's rendezvous."""

import contextlib
import datetime
import re
import shutil
import subprocess
import threading
import time
from typing import Any, Dict, List, Optional

import torch.distributed as distributed

BEAT_SECONDS = 0.5
POLL_SECONDS = 0.05

store: Any = None
own_task = 0
# For each task, its last count of heartbeats, and when that was new.
heard: Dict[int, Any] = {}


def address_of_node(name: str) -> str:
    """Slurm's name for a node need not be one that resolves."""
    if not shutil.which("scontrol"):
        return name
    said = subprocess.run(["scontrol", "show", "node", name], capture_output=True, text=True).stdout
    found = re.search(r"NodeAddr=(\S+)", said)
    return found.group(1) if found else name


def beat() -> None:
    # The store goes when the task that serves it ends.
    with contextlib.suppress(RuntimeError):
        while True:
            store.add(f"beat/{own_task}", 1)
            time.sleep(BEAT_SECONDS)


def arrive(place: Dict[str, Any], task: int, tasks: int, seconds: float) -> str:
    """Gives the address at which the store answered."""
    global store, own_task
    address = address_of_node(place["address"]) if place["is_slurms_name"] else place["address"]
    limit = datetime.timedelta(seconds=seconds)
    server = distributed.TCPStore(
        address, place["port"], is_master=place["is_served_here"], timeout=limit, wait_for_workers=False
    )
    store, own_task = distributed.PrefixStore(place["key"], server), task
    heard.update({other: (0, time.monotonic()) for other in range(tasks)})
    threading.Thread(target=beat, daemon=True).start()
    return str(address)


def is_alive(task: int, patience: float) -> bool:
    beats = store.add(f"beat/{task}", 0)
    if beats != heard[task][0]:
        heard[task] = (beats, time.monotonic())
    return bool(time.monotonic() - heard[task][1] < patience)


def exchange(topic: str, said: str, tasks: List[int], patience: float) -> List[Optional[str]]:
    """What each of those tasks says. It waits for a slow one, and gives up a silent one."""
    store.set(f"{topic}/{own_task}", said)
    answers = []
    for task in tasks:
        while not store.check([f"{topic}/{task}"]) and is_alive(task, patience):
            time.sleep(POLL_SECONDS)
        # Whoever gives a task up first decides for all, so that they go on alike.
        answers.append(store.compare_set(f"{topic}/{task}", "", "absent").decode())
    return [None if answer == "absent" else answer for answer in answers]


def leave(tasks: int, serves: bool, patience: float) -> None:
    """The task that serves the store goes last."""
    deadline = time.monotonic() + patience
    left = store.add("left", 1)
    while serves and left < tasks and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
        left = store.add("left", 0)
