"""Finds the first call that gives NaN from inputs without one. Infinity is normal, as in a mask."""

import math
from typing import Any, Dict, List, Optional

import torch

from .judging import Judge, Kind
from .measuring import copied_to_host, has_nan
from .operators import Named, tensors_in
from .references import NoReference, flattened, results_of
from .reporting import located

SCANNED_DTYPES = (torch.float32, torch.bfloat16, torch.float16, torch.float64)
MOST_INQUIRIES = 4


def may_hold_nan(tensor: Any) -> bool:
    """The device looks, since copying every result would take far longer. Only the CPU confirms."""
    return tensor.dtype in SCANNED_DTYPES and tensor.numel() > 0 and math.isnan(tensor.max().item())


def asks_for_nan(named: Named) -> bool:
    return any(isinstance(value, float) and math.isnan(value) for value in flattened(list(named.values())))


def storage_of(tensor: Any) -> int:
    return int(tensor.data_ptr() - tensor.storage_offset() * tensor.element_size())


def first_nan_in(tensor: Any) -> Optional[List[int]]:
    """One row at a time, since the tensor may be larger than the host can spare."""
    if tensor.numel() <= 1 << 22:
        places = copied_to_host(tensor).isnan().nonzero()
        return list(map(int, places[0])) if len(places) else None
    axis = max(range(tensor.dim()), key=lambda one: tensor.shape[one])
    half = tensor.shape[axis] // 2
    for start, length in ((0, half), (half, tensor.shape[axis] - half)):
        piece = tensor.narrow(axis, start, length)
        found = first_nan_in(piece) if may_hold_nan(piece) else None
        if found is not None:
            found[axis] += start
            return found
    return None


class NanSearch:
    """Calls that work in place, or only move values, are not scanned. It remembers which wrote each tensor last."""

    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        self.unscanned_writers: Dict[int, Kind] = {}
        self.has_found = self.is_in_gradients = self.was_in_gradients = False

    def report(self, kind: Kind, named: Named, origin: str, why: str = "") -> None:
        if self.has_found:
            return
        self.has_found = True
        entry = dict(located(kind.operator, named), origin=origin, why=why)
        self.is_in_gradients = bool(entry["node"])
        if not (self.is_in_gradients and self.was_in_gradients) and not asks_for_nan(named):
            self.judge.journal.add("nan", entry)

    def note_judged(self, kind: Kind, named: Named, cpu_gives_nan: bool, is_devices: bool) -> None:
        if cpu_gives_nan:
            self.report(kind, named, "program")
        self.has_found = self.has_found or is_devices

    def look_at(self, kind: Kind, arguments: Any, keywords: Named, returned: Any) -> None:
        operator = kind.operator
        if operator.written or operator.only_moves:
            if self.is_in_gradients and operator.short_name == "_amp_update_scale_":
                # The scaler has thrown those gradients away, so the search starts again.
                self.has_found, self.is_in_gradients, self.was_in_gradients = False, False, True
            if len(self.unscanned_writers) > 100_000:
                self.unscanned_writers.clear()
            for tensor in tensors_in(returned if returned is not None else arguments[0]):
                self.unscanned_writers[storage_of(tensor)] = kind
            return
        if kind.nan_inquiries >= MOST_INQUIRIES:
            return
        is_one = isinstance(returned, torch.Tensor)
        results = [returned] if is_one else results_of(operator.function, operator.bind(arguments, keywords), returned)
        for result in results:
            if not isinstance(result, torch.Tensor):
                continue
            self.unscanned_writers.pop(result.data_ptr(), None)
            if may_hold_nan(result):
                self.inquire(kind, operator.bind(arguments, keywords), returned, result, result is results[0])
                return

    def inquire(self, kind: Kind, named: Named, returned: Any, result: Any, is_first_result: bool) -> None:
        operator = kind.operator
        if asks_for_nan(named):
            self.has_found = True
            return
        carrier = next(filter(may_hold_nan, operator.inputs_of(named)), None)
        if carrier is not None:
            self.trace_back(kind, named, carrier)
            return
        kind.nan_inquiries += 1
        place = first_nan_in(result)
        if place is None or any(one.is_complex() and has_nan(one.cpu()) for one in operator.inputs_of(named)):
            return
        try:
            if kind.never_judged:
                raise NoReference(kind.never_judged)
            snapshot = self.judge.snapshot(kind, named, place if is_first_result else None)
            measured = self.judge.judge(kind, snapshot, named, returned)
            self.note_judged(kind, named, measured.get("cpu_gives_nan", False), measured["is_notable"])
        except NoReference as lack:
            self.report(kind, named, "unknown", str(lack))

    def trace_back(self, kind: Kind, named: Named, carrier: Any) -> None:
        if self.has_found or first_nan_in(carrier) is None:
            return
        writer = self.unscanned_writers.get(storage_of(carrier))
        self.report(kind, named, "earlier", writer.operator.name if writer else "")
        if writer is not None:
            writer.operator.judged_calls.clear()
