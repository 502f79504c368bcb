"""Inside a mode, PyTorch switches off all that normally lies above it. A call must still do what it would unwatched."""

import contextlib
from typing import Any, List

import torch
from torch.overrides import enable_reentrant_dispatch
from torch.utils._python_dispatch import _pop_mode, _push_mode

from .operators import Named, Operator, has_kernel

KEYS = torch._C.DispatchKey
LAZY_SIGNS = [getattr(KEYS, name) for name in ("Conjugate", "Negative") if hasattr(KEYS, name)]
set_excluded = torch._C._dispatch_tls_set_dispatch_key_excluded


def allow_lazy_signs() -> None:
    """Kernels take conjugates by setting a bit, which the operators that they call would now overlook."""
    for key in LAZY_SIGNS:
        set_excluded(key, False)


def call_composite(operator: Operator, mode: Any, arguments: Any, keywords: Named) -> Any:
    """Under inference_mode, such an operator arrives whole. With a `mode`, that sees its parts."""
    function = operator.function
    is_transformed = getattr(torch._C, "_are_functorch_transforms_active", bool)()
    with contextlib.nullcontext() if is_transformed else enable_reentrant_dispatch():
        for name in ("AutocastCUDA", "AutocastCPU"):
            # Where autocast has a rule for the whole, it leaves the parts alone.
            if hasattr(KEYS, name) and has_kernel(function, name):
                set_excluded(getattr(KEYS, name), True)
        if mode is None:
            return function(*arguments, **keywords)
        _push_mode(mode)
        try:
            return function._op_dk(KEYS.CompositeImplicitAutograd, *arguments, **keywords)
        finally:
            _pop_mode()


def pass_on(operator: Operator, arguments: Any, keywords: Named) -> Any:
    function = operator.function
    if not operator.updates_lists:
        return function(*arguments, **keywords)
    # Autograd must learn that the tensors have changed, which a loop over them no longer tells it.
    tracked: List[Any] = [tensor for tensor in arguments[0] if not tensor.is_inference()]
    before = [tensor._version for tensor in tracked]
    returned = function(*arguments, **keywords)
    for tensor, version in zip(tracked, before):
        if tensor._version == version and hasattr(torch.autograd.graph, "increment_version"):
            torch.autograd.graph.increment_version(tensor)
    return returned
