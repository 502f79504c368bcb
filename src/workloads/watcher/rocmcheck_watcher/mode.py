"""Sees each operator that the program calls. Whatever goes wrong in here, the program gets its own result."""

import atexit
import contextlib
import functools
import importlib
import json
import os
import re
import sys
import threading
import time
from typing import Any, Dict, Optional

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from .journal import SETTINGS, Journal
from .judging import Judge, Kind
from .nans import NanSearch
from .operators import PLAIN_TYPES, Named, Operator, tensors_in
from .passing_on import allow_lazy_signs, call_composite, pass_on
from .references import NoReference
from .reporting import call_recipe, located

DEVICE = torch.device(SETTINGS["device"])
DEVICE_ERROR = re.compile(r"(HIP|CUDA) error|miopenStatus|(HIP|ROC|CU)BLAS_STATUS|CUDNN_STATUS", re.IGNORECASE)
LASTING_REASONS = ("the CPU has no such operator",)
DEVICE_TYPE, DEVICE_INDEX = DEVICE.type, DEVICE.index


def is_watched(device: Any) -> bool:
    return bool(device.type == DEVICE_TYPE and DEVICE_INDEX in (None, device.index))


def is_on_device(arguments: Any, keywords: Named) -> bool:
    """By where its result goes. A copy to the CPU computes nothing on the device."""
    if keywords and keywords.get("device") is not None:
        return is_watched(keywords["device"])
    if arguments and type(arguments[0]) in PLAIN_TYPES:
        if DEVICE_TYPE == "cuda" and DEVICE_INDEX is None and arguments[0].is_cuda:
            return True  # The usual case, and the quickest to tell.
        if arguments[0].dim() > 0:
            return is_watched(arguments[0].device)
    return any(is_watched(tensor.device) for tensor in tensors_in(arguments))


def is_capturing() -> bool:
    """A copy to the host would spoil a graph."""
    return DEVICE_TYPE == "cuda" and bool(torch.cuda.is_current_stream_capturing())


class Watcher:
    """One for each process."""

    def __init__(self) -> None:
        self.journal = Journal()
        self.judge = Judge(self.journal)
        self.nans = NanSearch(self.judge)
        self.operators: Dict[int, Operator] = {}  # By id, since hashing an operator runs Python.
        self.is_over = False
        self.next_save = 0.0
        self.has_device_error = False

    def operator_for(self, function: Any) -> Operator:
        operator = self.operators[id(function)] = Operator(function, DEVICE.type.upper())
        if operator.short_name.startswith("_amp"):
            self.journal.notes["scales_gradients"] = True
        return operator

    def count(self, operator: Operator) -> None:
        self.journal.enter(operator.padded_name)
        self.journal.calls += 1
        self.is_over = 0 < SETTINGS["calls"] <= self.journal.calls

    def keep_time(self) -> None:
        now = time.time()
        self.is_over = self.is_over or 0 < SETTINGS["until"] < now
        if self.is_over:
            self.journal.notes["ended_early"] = True
        if now > self.next_save or self.is_over:
            self.next_save = now + 0.5
            self.journal.save_counts()

    def leave_unjudged(self, operator: Operator, reason: str) -> None:
        self.journal.unjudged[f"{reason}\t{operator.name}"] += 1

    def note_trouble(self, operator: Operator, kind: Optional[Kind], named: Named, error: Exception) -> None:
        """The text of an error may quote values, so only its type is kept."""
        reason = str(error) if isinstance(error, NoReference) else f"the watcher met {type(error).__name__}"
        if any(one.layout != torch.strided or one.is_nested or one.is_quantized for one in tensors_in(named)):
            reason = "the tensors are sparse, nested or quantised"
        elif os.environ.get("ROCMCHECK_DEBUG") and not isinstance(error, NoReference):
            sys.excepthook(type(error), error, error.__traceback__)
        self.leave_unjudged(operator, reason)
        if kind is not None and (reason in LASTING_REASONS or not isinstance(error, NoReference)):
            kind.never_judged = reason

    def note_device_error(self, operator: Operator, named: Named, error: Exception) -> None:
        message = str(error).split("\n")[0]
        if self.has_device_error or not DEVICE_ERROR.search(message) or "out of memory" in message:
            return
        self.has_device_error = True
        recipe = json.dumps(call_recipe(operator, named, {})) if not operator.never_judged else ""
        self.journal.add("measured", dict(located(operator, named), recipe=recipe, error_message=message[:400]))

    def watch(self, operator: Operator, arguments: Any, keywords: Named) -> Any:
        kind, snapshot, named = None, None, {}
        try:
            self.count(operator)
            if is_capturing():
                self.leave_unjudged(operator, "a graph was being captured")
            else:
                kind = self.judge.kind_of(operator, arguments, keywords)
                if kind.never_judged:
                    self.leave_unjudged(operator, kind.never_judged)
                elif self.judge.wants(kind):
                    started, is_later = time.monotonic(), not self.judge.is_among_first(kind)
                    named = operator.bind(arguments, keywords)
                    snapshot = self.judge.snapshot(kind, named)
                    if kind.turns == 0:
                        recipe = json.dumps(call_recipe(operator, named, snapshot.inputs))
                        self.journal.describe_running(dict(located(operator, named), recipe=recipe))
        except Exception as error:
            self.after_trouble(operator, kind, operator.bind(arguments, keywords), error)

        try:
            returned = pass_on(operator, arguments, keywords)
        except Exception as error:
            with contextlib.suppress(Exception):
                self.journal.leave()
                self.note_device_error(operator, operator.bind(arguments, keywords), error)
            raise

        try:
            if snapshot is not None and kind is not None:
                measured = self.judge.judge(kind, snapshot, named, returned)
                self.journal.judged += 1
                self.nans.note_judged(
                    kind, named, measured.get("cpu_gives_nan", False), measured.get("symptom") == "not_finite"
                )
                self.judge.spent_on_later_calls += (time.monotonic() - started) * is_later
        except Exception as error:
            self.after_trouble(operator, kind, named, error)
        try:
            if kind is not None:
                self.nans.look_at(kind, arguments, keywords, returned)
            self.keep_time()
            self.journal.leave()
        except Exception as error:
            self.after_trouble(operator, None, operator.bind(arguments, keywords), error)
        return returned

    def after_trouble(self, operator: Operator, kind: Optional[Kind], named: Named, error: Exception) -> None:
        """Kernels run behind the program, so the error of one shows when the watcher waits for its result."""
        with contextlib.suppress(Exception):
            self.note_trouble(operator, kind, named, error)
            self.note_device_error(operator, named, error)


watcher = Watcher()


class WatchMode(TorchDispatchMode):  # type: ignore[misc]
    supports_higher_order_operators = True

    @classmethod
    def ignore_compile_internals(cls) -> bool:
        """Otherwise torch.compile would silently run eagerly."""
        return True

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """PyTorch's own way imports Dynamo within the program's first call. `hide_from_dynamo` takes its place."""
        return False

    def __torch_dispatch__(self, function: Any, types: Any, arguments: Any = (), keywords: Any = None) -> Any:
        keywords = keywords or {}
        if types and any(kind.__name__ == "DTensor" for kind in types):
            return NotImplemented  # It comes back with its local tensors.
        allow_lazy_signs()
        if watcher.is_over:
            self.leave_soon()
        try:
            operator = watcher.operators.get(id(function)) or watcher.operator_for(function)
            is_plain = not types or all(kind in PLAIN_TYPES for kind in types)
            # Only a mode that traces lies beneath this one, and it would take the watcher's calls for the program's.
            is_real = not torch._C._len_torch_dispatch_stack()
            is_ours = operator.computes and is_real and not watcher.is_over and is_on_device(arguments, keywords)
        except Exception:
            operator = None  # Such as torch.cond, which has no schema.
        if operator is None or not is_real:
            return function(*arguments, **keywords)
        if operator.is_composite:
            return call_composite(operator, self if is_plain else None, arguments, keywords)
        if is_ours and is_plain:
            return watcher.watch(operator, arguments, keywords)
        if is_ours:
            watcher.journal.calls += 1
            watcher.leave_unjudged(operator, "the tensors are of a subclass")
        return pass_on(operator, arguments, keywords)

    def leave_soon(self) -> None:
        """A mode cannot leave from inside itself. It does so at the next line of Python outside."""

        def leave(_frame: Any, _event: str, _argument: Any) -> None:
            depth = torch._C._len_torch_dispatch_stack()
            if depth == 1 and torch._C._get_dispatch_stack_at(0) is self and torch._C._current_graph_task_id() < 0:
                sys.setprofile(None)
                self.__exit__(None, None, None)

        if (
            sys.getprofile() is None
            and not getattr(self, "is_leaving", False)
            and hasattr(torch._C, "_current_graph_task_id")
        ):
            self.is_leaving = True
            sys.setprofile(leave)


def save_counts() -> None:
    with contextlib.suppress(OSError):
        watcher.journal.save_counts()


def start_afresh() -> None:
    global watcher
    watcher = Watcher()


def hide_from_dynamo() -> None:
    """Or it would compile the watcher along with the program."""
    frames = getattr(getattr(torch._C, "_dynamo", None), "eval_frame", None)
    if frames is not None and hasattr(frames, "set_code_exec_strategy"):
        skip = frames._FrameAction.SKIP
        frames.set_code_exec_strategy(WatchMode.__torch_dispatch__.__code__, frames._FrameExecStrategy(skip, skip))
    elif hasattr(torch, "compile"):
        disable = importlib.import_module("torch._dynamo").disable
        WatchMode.__torch_dispatch__ = disable(WatchMode.__torch_dispatch__)  # type: ignore[method-assign]


def give_way_to_compile(mode: WatchMode) -> None:
    """An older PyTorch does not compile under a mode, so the watching ends there."""
    original = torch.compile

    @functools.wraps(original)
    def compile_unwatched(*arguments: Any, **keywords: Any) -> Any:
        watcher.is_over = watcher.journal.notes["ended_early"] = True
        if torch._C._len_torch_dispatch_stack() == 1 and torch._C._get_dispatch_stack_at(0) is mode:
            mode.__exit__(None, None, None)
        return original(*arguments, **keywords)

    torch.compile = compile_unwatched


def start() -> None:
    """A mode belongs to one thread, so each new thread gets its own."""
    hide_from_dynamo()
    bootstrap = threading.Thread._bootstrap_inner  # type: ignore[attr-defined]

    def bootstrap_watched(thread: threading.Thread) -> None:
        mode = WatchMode().__enter__()
        bootstrap(thread)
        # It must not be left for the thread's end, when Python can no longer free it.
        if torch._C._len_torch_dispatch_stack():
            mode.__exit__(None, None, None)

    threading.Thread._bootstrap_inner = bootstrap_watched  # type: ignore[attr-defined]
    atexit.register(save_counts)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=start_afresh)
    mode = WatchMode().__enter__()
    if hasattr(torch, "compile") and not hasattr(TorchDispatchMode, "ignore_compile_internals"):
        give_way_to_compile(mode)
