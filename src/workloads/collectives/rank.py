"""One rank of a group. rocmcheck calls each step by itself, and so knows where a rank that hangs has stopped."""

import datetime
import time
from typing import Any, Dict, Optional

import torch
import torch.distributed as distributed

# The values repeat after a prime number of elements, so that no misplaced block falls on its own likeness.
PERIOD = 65521
# Up to these, whole numbers are exact. So is any order of adding them.
LARGEST_EXACT = {"bfloat16": 1 << 8, "float16": 1 << 11, "float32": 1 << 24}
TIMED_RUNS = 3

device: Any = None
step: Any = None


class Step:
    """The buffers of one collective, and what its result must be."""

    def __init__(self, operation: str, dtype: str, count: int, turn: int) -> None:
        self.operation, self.dtype, self.turn = operation, dtype, turn
        self.rank, self.size = distributed.get_rank(), distributed.get_world_size()
        self.count = count
        self.part = max(count // self.size, 1) | count % 2
        self.root = turn % self.size
        self.work: Any = None

        whole = self.part * self.size
        given, taken = {
            "all_gather": (self.part, whole),
            "reduce_scatter": (whole, self.part),
            "all_to_all": (whole, whole),
        }.get(operation, (count, 0))
        self.given = self.values([self.rank], 0, given).to(device)
        # No value is zero, so what is never written stands out.
        self.taken = torch.zeros(taken, dtype=self.given.dtype).to(device) if taken else self.given

    def values(self, ranks: Any, start: int, count: int) -> Any:
        """The sum of what those ranks hold there: a hash of the rank, the place and the turn."""
        places = (torch.arange(min(count, PERIOD)) + start) % PERIOD
        total = torch.zeros_like(places)
        for rank in ranks:
            mixed = (places * 2654435761 + rank * 2246822519 + self.turn * 3266489917) % (1 << 32)
            mixed = (mixed ^ mixed >> 15) * 739982445 % (1 << 32)
            total += 1 + (mixed >> 7) % max(LARGEST_EXACT[self.dtype] // self.size, 1)
        return total.to(getattr(torch, self.dtype)).repeat(-(-count // PERIOD))[:count]

    def expected(self) -> Any:
        everyone, own_start = range(self.size), self.rank * self.part
        if self.operation == "all_reduce":
            return self.values(everyone, 0, self.count)
        if self.operation == "broadcast":
            return self.values([self.root], 0, self.count)
        if self.operation == "reduce_scatter":
            return self.values(everyone, own_start, self.part)
        start = own_start if self.operation == "all_to_all" else 0
        return torch.cat([self.values([rank], start, self.part) for rank in everyone])

    def launch(self) -> Any:
        if self.operation == "all_reduce":
            return distributed.all_reduce(self.given, async_op=True)
        if self.operation == "broadcast":
            return distributed.broadcast(self.given, self.root, async_op=True)
        if self.operation == "all_gather":
            return distributed.all_gather_into_tensor(self.taken, self.given, async_op=True)
        if self.operation == "reduce_scatter":
            return distributed.reduce_scatter_tensor(self.taken, self.given, async_op=True)
        return distributed.all_to_all_single(self.taken, self.given, async_op=True)


def synchronize() -> None:
    if device.type == "cuda":
        torch.cuda.synchronize(device)


def start(name: str) -> bool:
    """Tells whether this PyTorch has a back end for that device."""
    global device
    device = torch.device(name)
    if not distributed.is_available():
        return False
    if device.type != "cuda":
        return bool(distributed.is_gloo_available())
    torch.cuda.set_device(device.index or 0)
    return bool(distributed.is_nccl_available())


def join(place: Dict[str, Any], key: str, rank: int, size: int, seconds: float) -> Optional[int]:
    """Gives the free memory of the rank that has the least."""
    if distributed.is_initialized():
        distributed.destroy_process_group()
    # rocmcheck's own limit comes first.
    limit = datetime.timedelta(seconds=2 * seconds)
    if "folder" in place:
        store = distributed.FileStore(f"{place['folder']}/{key}", size)
        store.set_timeout(limit)
    else:
        server = distributed.TCPStore(place["address"], place["port"], is_master=False, timeout=limit)
        store = distributed.PrefixStore(f"{place['key']}/{key}", server)
    backend = "nccl" if device.type == "cuda" else "gloo"
    distributed.init_process_group(backend, store=store, rank=rank, world_size=size, timeout=limit)
    # RCCL connects the GPUs only at their first collective.
    distributed.barrier(device_ids=[device.index or 0] if distributed.get_backend() == "nccl" else None)
    synchronize()
    if device.type != "cuda":
        return None
    store.set(f"free/{rank}", str(torch.cuda.mem_get_info(device.index or 0)[0]))
    return min(int(store.get(f"free/{other}")) for other in range(size))


def fill(operation: str, dtype: str, count: int, turn: int) -> None:
    global step
    step = None
    step = Step(operation, dtype, count, turn)
    synchronize()


def launch() -> None:
    step.work = step.launch()


def count_wrong() -> int:
    step.work.wait()
    synchronize()
    return int((step.taken.cpu() != step.expected()).sum())


def seconds_for_one() -> float:
    # The ranks have compared at their own pace, and this brings them into step again.
    step.launch().wait()
    synchronize()
    started = time.perf_counter()
    for _ in range(TIMED_RUNS):
        step.launch().wait()
    synchronize()
    return (time.perf_counter() - started) / TIMED_RUNS
