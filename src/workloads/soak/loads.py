"""The loads of a soak. Each checks all of its results on the device, and has the host check that checking."""

import random
import time
from typing import Any, Dict, List, Optional

import torch

# With products this much deeper than wide, comparing a result costs little beside making it.
DEPTH = 8
SIZES = (32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096)
LEAST_PRODUCT_SECONDS = 0.002
# No more than this is queued, so the GPU falls idle as soon as this process is stopped.
QUEUED_SECONDS = 0.05
BURST_SECONDS = 0.25
BLOCK_BYTES = 16 << 20

device: Any = None
free_bytes = 0
memory: Any = None
current: Any = None


class Fault(Exception):
    """Its message is one of SoakFault in model/soak.h, or "unrepeatable"."""


def bits_of(tensor: Any) -> Any:
    return tensor.view(-1).view(torch.int64)


def differ(one: Any, other: Any) -> Any:
    """Stays on the device, so that nothing waits for it."""
    return (one != other).any()


def prove_comparison(bits: Any, same_bits: Any) -> None:
    """The host flips one bit, and the device must notice."""
    place = random.randrange(bits.numel())
    word = bits[place : place + 1]
    original = word.cpu().clone()
    word.copy_(original ^ (1 << random.randrange(63)))
    was_noticed = bool(differ(bits, same_bits).cpu())
    word.copy_(original)
    if not was_noticed:
        raise Fault("overlooked")


def random_bits(byte_count: int) -> Any:
    return torch.randint(-(1 << 63), (1 << 63) - 1, (byte_count // 8,))


class Products:
    """One product, again and again. Each result must have the bits of the first, which the host has checked."""

    def __init__(self, dtype: str, size: int) -> None:
        spread = (DEPTH * DEPTH * size) ** -0.25
        left, right = ((spread * torch.randn(size, size)).to(getattr(torch, dtype)) for _ in range(2))
        self.left = torch.cat([left.to(device)] * DEPTH, 1)
        self.right = torch.cat([right.to(device)] * DEPTH, 0)
        self.flops = 2 * DEPTH * size**3
        self.first = torch.mm(self.left, self.right)
        self.result = torch.empty_like(self.first)
        self.first_bits, self.result_bits = bits_of(self.first), bits_of(self.result)

        # A row's sum with random signs takes the host n² steps, where the product would take n³ (Freivalds).
        self.signs = torch.randint(2, (size,)).double() * 2 - 1
        self.row_sums = DEPTH * (left.double() @ (right.double() @ self.signs))
        accumulator = torch.float64 if dtype == "float64" else torch.float32
        self.bound = 4 * (torch.finfo(left.dtype).eps + (DEPTH * size) ** 0.5 * torch.finfo(accumulator).eps)
        self.call_seconds = self.time_first_repeats()

    def is_plausible(self, result: Any) -> bool:
        values = result.double()
        errors = (values @ self.signs - self.row_sums).abs()
        return bool(values.isfinite().all() and (errors <= self.bound * values.norm(dim=1)).all())

    def time_first_repeats(self) -> float:
        """The host compares these itself."""
        first = self.first.cpu()
        if not self.is_plausible(first):
            raise Fault("refuted")
        timings, differing = [], 0
        for _ in range(4):
            started = time.perf_counter()
            differs_on_device = self.repeat(1)
            timings.append(time.perf_counter() - started)
            result = self.result.cpu()
            differs = not torch.equal(bits_of(result), bits_of(first))
            if differs and not differs_on_device:
                raise Fault("overlooked")
            if differs and not self.is_plausible(result):
                raise Fault("differs")
            differing += differs_on_device
        # A library that adds in no fixed order differs every time, and within rounding.
        if differing:
            raise Fault("unrepeatable" if differing == len(timings) else "differs")
        return min(timings)

    def repeat(self, calls: int) -> bool:
        """Tells whether any result differed."""
        verdicts = []
        for _ in range(calls):
            self.result_bits.fill_(-1)  # NaN in each dtype, so that a kernel that writes nothing shows.
            torch.mm(self.left, self.right, out=self.result)
            verdicts.append(differ(self.result_bits, self.first_bits))
        return bool(torch.stack(verdicts).cpu().any())

    def work(self) -> int:
        calls = max(int(QUEUED_SECONDS / self.call_seconds), 1)
        if self.repeat(calls):
            raise Fault("differs")
        return calls

    def prove_checking(self) -> None:
        prove_comparison(self.result_bits, self.first_bits)


class Bursts(Products):
    """On and off by the clock, which all GPUs of a machine share: their power supply sees one step."""

    def work(self) -> int:
        into_period = time.time() % (2 * BURST_SECONDS)
        if into_period > BURST_SECONDS:
            time.sleep(2 * BURST_SECONDS - into_period)
        return super().work()


class Memory:
    """Each block holds a pattern of its own until its next turn, and then that pattern's inverse or a new one."""

    flops = 0

    def __init__(self, byte_count: int) -> None:
        block_bytes = min(BLOCK_BYTES, byte_count // 4)
        self.noise = random_bits(block_bytes).to(device)
        self.blocks = [torch.empty_like(self.noise) for _ in range(byte_count // block_bytes - 2)]
        self.salts = [random.getrandbits(63) for _ in self.blocks]
        self.turn = 0
        for block, salt in zip(self.blocks, self.salts):
            torch.bitwise_xor(self.noise, salt, out=block)

    def work(self) -> int:
        place = self.turn % len(self.blocks)
        block, salt = self.blocks[place], self.salts[place]
        if differ(block ^ salt, self.noise).cpu():
            raise Fault("differs")
        self.salts[place] = ~salt if salt >= 0 else random.getrandbits(63)
        torch.bitwise_xor(self.noise, self.salts[place], out=block)
        self.turn += 1
        return 1

    def prove_checking(self) -> None:
        prove_comparison(self.noise.clone(), self.noise)


class Copies:
    """To the device, within it, and back."""

    flops = 0

    def __init__(self, byte_count: int) -> None:
        self.sent = random_bits(byte_count)

    def work(self) -> int:
        self.sent ^= random.getrandbits(63)
        uploaded = self.sent.to(device)
        self.copied = uploaded.clone()
        if differ(uploaded, self.copied).cpu() or not torch.equal(self.copied.cpu(), self.sent):
            raise Fault("differs")
        return 1

    def prove_checking(self) -> None:
        prove_comparison(self.copied.clone(), self.copied)


def start(name: str, seed: int) -> None:
    """Wakes the device."""
    global device, free_bytes
    device = torch.device(name)
    random.seed(seed)
    torch.manual_seed(seed)
    # This also keeps rocBLAS from adding with atomics.
    torch.use_deterministic_algorithms(True, warn_only=True)
    torch.zeros(1).to(device)
    free_bytes = torch.cuda.mem_get_info(device.index or 0)[0] if device.type == "cuda" else 1 << 30


def choose_size(dtype: str) -> Dict[str, Any]:
    """The smallest product that keeps the device busy, within a seventh of its memory."""
    element_bytes = torch.finfo(getattr(torch, dtype)).bits // 8
    fitting = [size for size in SIZES if (2 * DEPTH + 4) * size * size * element_bytes <= free_bytes / 7]
    try:
        for size in fitting or SIZES[:1]:
            if Products(dtype, size).call_seconds >= LEAST_PRODUCT_SECONDS:
                break
    except Fault as fault:
        return {"size": size, "fault": str(fault)}
    return {"size": size}


def claim_memory(share: float) -> None:
    global memory
    release()
    memory = Memory(int(share * free_bytes))


def release() -> None:
    global current
    current = None
    if device.type == "cuda":
        torch.cuda.empty_cache()


def begin(load: str, dtype: str, size: int) -> Optional[str]:
    """Changes to that load, with new values. Gives the fault, if there is one."""
    global current
    release()
    try:
        if load == "memory":
            current = memory
        elif load == "copies":
            current = Copies(min(BLOCK_BYTES, free_bytes // 64))
        else:
            current = (Bursts if load == "bursts" else Products)(dtype, size)
    except Fault as fault:
        return str(fault)
    return None


def work(seconds: float) -> Dict[str, Any]:
    started, results, found = time.perf_counter(), 0, None
    try:
        while results == 0 or time.perf_counter() - started < seconds:
            results += current.work()
        current.prove_checking()
    except Fault as fault:
        found = str(fault)
    spent = time.perf_counter() - started
    return {"results": results, "flops": results * current.flops, "seconds": spent, "fault": found}


def read_back_memory() -> Dict[str, Any]:
    """What was written last has not been checked yet."""
    verdicts: List[Any] = [differ(block ^ salt, memory.noise) for block, salt in zip(memory.blocks, memory.salts)]
    return {"results": len(verdicts), "fault": "differs" if torch.stack(verdicts).cpu().any() else None}
