"""Decides which calls are held against the CPU, and does so."""

import random
import re
import time
from typing import Any, Dict, Optional, Sequence

import torch

from .journal import Journal
from .measuring import Measured, Snapshot
from .operators import Named, Operator, class_of, tensors_in
from .parts import choose_part
from .recipes import drawn, laid_out, recipe_of, span_of
from .references import NoReference, call
from .reporting import entry_for, save_tensors

# The first calls of each operator, dtype and device are all judged, so that a fault in every seventh is among them.
FIRST_CALLS = 8
# Later calls may take this share of the time.
SHARE_OF_TIME = 0.05
MOST_ENTRIES = 3
LARGEST_REDRAWN = 1 << 22


class Kind:
    """The calls of one operator that have one class of shapes, layouts, dtypes and options."""

    def __init__(self, operator: Operator, family: Any) -> None:
        self.operator, self.family = operator, family
        self.calls = self.turns = self.entries = self.nan_inquiries = 0
        self.due = 1
        self.worst = 0.0
        self.never_judged = operator.never_judged


class Judge:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.kinds: Dict[Any, Kind] = {}
        # Its own, so that the program's numbers stay what they would have been.
        self.dice = random.Random(0)
        self.generator = torch.Generator().manual_seed(0)
        self.started = time.monotonic()
        self.spent_on_later_calls = 0.0
        self.saved = 0

    def kind_of(self, operator: Operator, arguments: Any, keywords: Named) -> Kind:
        key = (operator, class_of(arguments), class_of(keywords.values()) if keywords else None)
        kind = self.kinds.get(key)
        if kind is None:
            first = next(tensors_in(arguments), None)
            kind = self.kinds[key] = Kind(operator, None if first is None else (first.dtype, first.device))
        kind.calls += 1
        return kind

    def is_among_first(self, kind: Kind) -> bool:
        return kind.turns == 0 or kind.operator.judged_calls.get(kind.family, 0) < FIRST_CALLS

    def wants(self, kind: Kind) -> bool:
        if self.is_among_first(kind):
            return True
        if kind.calls < kind.due:
            return False
        # The gaps are random, so that they do not fall in step with a fault, or with the layers of a model.
        kind.due = kind.calls + self.dice.randint(1, max(8, kind.calls // 4))
        return self.spent_on_later_calls < SHARE_OF_TIME * (time.monotonic() - self.started)

    def snapshot(self, kind: Kind, named: Named, focus: Optional[Sequence[int]] = None) -> Snapshot:
        part = choose_part(kind.operator, named, kind.turns, self.dice, focus)
        if part is None:
            raise NoReference("the tensors are too large for the CPU, and have no rows to sample")
        return Snapshot(kind.operator, named, part)

    def judge(self, kind: Kind, snapshot: Snapshot, named: Named, returned: Any) -> Measured:
        is_first = kind.turns == 0
        kind.turns += 1
        kind.operator.judged_calls[kind.family] = kind.operator.judged_calls.get(kind.family, 0) + 1
        try:
            measured = snapshot.measure(named, returned)
            self.record(kind, snapshot, named, measured, is_first)
            return measured
        finally:
            if is_first and not kind.worst > 1:
                self.judge_with_random_values(kind, snapshot, named)

    def record(
        self, kind: Kind, snapshot: Snapshot, named: Named, measured: Measured, is_first: bool, **more: Any
    ) -> None:
        severity = measured["severity"]
        is_worse = measured["is_notable"] and severity > kind.worst
        if not is_first and not (is_worse and (kind.entries < MOST_ENTRIES or severity > 2 * kind.worst)):
            return
        entry = dict(
            entry_for(snapshot, named, measured), **more, call=kind.calls, is_sampled=not snapshot.part.is_whole
        )
        if is_worse:
            kind.worst, kind.entries = severity, kind.entries + 1
        if is_worse and severity > 1 and self.saved < 8:
            self.saved += 1
            entry["saved"] = save_tensors(snapshot, named, self.saved) or ""
        self.journal.add("measured", entry)

    def judge_with_random_values(self, kind: Kind, real: Snapshot, named: Named) -> None:
        """Real values can be all zeros, or so uneven that the largest hides the errors of the rest."""
        operator = kind.operator
        if operator.short_name == "native_dropout" or named.get("dropout_p"):
            return  # It would use up random numbers of the program's.
        # What a forward pass has saved for its backward pass must agree with the other inputs.
        takes_any = operator.is_pointwise or not re.search("backward|^_amp|^_fused|linalg", operator.short_name)
        size = sum(max(tensor.numel(), span_of(tensor.shape, tensor.stride())) for tensor in tensors_in(named))
        if (
            not (takes_any or operator.short_name == "convolution_backward")
            or not real.part.is_whole
            or size > LARGEST_REDRAWN
        ):
            return
        try:
            fresh = {name: self.redrawn(value, real.inputs[name]) for name, value in named.items()}
            snapshot = Snapshot(operator, fresh, real.part)
            measured = snapshot.measure(fresh, call(operator.function, fresh))
        except (NoReference, RuntimeError):
            return  # Such as for lack of memory. The program's own call is what counts.
        self.record(kind, snapshot, fresh, measured, False, is_random=True)

    def redrawn(self, value: Any, values: Any) -> Any:
        if isinstance(value, (list, tuple)):
            return [self.redrawn(*pair) for pair in zip(value, values)]
        if not isinstance(value, torch.Tensor):
            return value
        recipe = dict(recipe_of(value, values), scale=1)
        # Indices, masks and single numbers have a meaning that random ones would lack.
        is_mask = value.is_floating_point() and value.numel() > 0 and not float(values.float().min()) > -1e4
        if value.is_floating_point() and value.numel() > 1 and not is_mask:
            values = drawn(dict(recipe, draw="positive") if recipe["draw"] == "zeros" else recipe, self.generator)
        return laid_out(values, recipe, value.device)
