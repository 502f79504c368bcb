"""What kind of thing an operator is, as far as watching it goes."""

import fnmatch
import re
from typing import Any, Dict, Iterator, List, Optional, Tuple

import torch

from .journal import NAME_BYTES, SETTINGS
from .references import SPECIAL

Named = Dict[str, Any]
PLAIN_TYPES = (torch.Tensor, torch.nn.Parameter)


def tensors_in(value: Any) -> Iterator[Any]:
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from tensors_in(item)
    elif isinstance(value, dict):
        yield from tensors_in(list(value.values()))


def has_kernel(function: Any, key: str) -> bool:
    try:
        return bool(torch._C._dispatch_has_kernel_for_dispatch_key(function.name(), key))
    except RuntimeError:
        return False  # It is TorchScript's own, such as sym_size.


class Operator:
    def __init__(self, function: Any, device_key: str) -> None:
        self.function = function
        self.name: str = function._schema.name
        self.padded_name = self.name.encode()[: NAME_BYTES - 1].ljust(NAME_BYTES, b"\0")
        self.short_name = self.name.split("::")[-1]
        parameters = function._schema.arguments
        self.parameters: List[str] = [one.name for one in parameters]
        self.written = [one.name for one in parameters if one.alias_info and one.alias_info.is_write]
        tags = {str(tag).split(".")[-1] for tag in getattr(function, "tags", ())}
        self.is_pointwise = "pointwise" in tags or self.has("pointwise")
        # Under inference_mode these arrive whole.
        self.is_composite = (
            hasattr(function, "_op_dk")
            and has_kernel(function, "CompositeImplicitAutograd")
            and not has_kernel(function, device_key)
        )
        is_view = any(one.alias_info and not one.alias_info.is_write for one in function._schema.returns)
        has_result = self.written or any("Tensor" in str(one.type) for one in function._schema.returns)
        self.computes = has_result and not is_view and "inplace_view" not in tags and not self.has("computes_nothing")
        # What these held before the call does not matter.
        self.overwritten = [
            one.name
            for one in parameters
            if one.name in self.written and (one.kwarg_only or (self.has("overwrites") and one.name == "self"))
        ]
        # Those that may hold what the program has computed, such as a token's id.
        self.values = [one.name for one in parameters if re.search("number|Scalar|Tensor|float", str(one.type))]
        self.updates_lists = self.short_name.startswith("_foreach") and self.short_name.endswith("_")
        self.only_moves = self.has("moves")
        self.never_judged = self.reason_not_to_judge(tags)
        self.judged_calls: Dict[Any, int] = {}  # By dtype and device.

    def has(self, trait: str) -> bool:
        return any(fnmatch.fnmatchcase(self.short_name, glob) for glob in SETTINGS["traits"][trait])

    def reason_not_to_judge(self, tags: Any) -> Optional[str]:
        if self.name.startswith(("c10d", "_c10d")):
            return "collectives are never repeated"
        if not self.name.startswith("aten::"):
            return "an extension's operator has no reference"
        if "nondeterministic_seeded" in tags and self.short_name not in SPECIAL:
            return "the operator draws random numbers"
        if self.has("ambiguous"):
            return "more than one result is right"
        return None

    def bind(self, arguments: Tuple[Any, ...], keywords: Named) -> Named:
        return {**dict(zip(self.parameters, arguments)), **keywords}

    def inputs_of(self, named: Named) -> List[Any]:
        return list(tensors_in([value for name, value in named.items() if name not in self.overwritten]))


LAYOUTS: Dict[Any, Any] = {}


def class_of_size(size: int) -> int:
    """Kernels are chosen by magnitude and by alignment. A cache that grows must not make each call a new kind."""
    return size if abs(size) < 4 else 2 * size.bit_length() + (size % 8 == 0)


def class_of_layout(tensor: Any) -> int:
    sizes, strides = tensor.shape, tensor.stride()
    order = sorted((axis for axis, size in enumerate(sizes) if size > 1), key=lambda axis: -strides[axis])
    return hash((*map(class_of_size, sizes), None, *order, tensor.is_contiguous(), 0 in strides))


def class_of(values: Any) -> Tuple[Any, ...]:
    """This runs for every call, so it calls as little as it can."""
    classes: List[Any] = []
    for value in values:
        kind = type(value)
        if kind in PLAIN_TYPES:
            exact = (value.shape, value.stride())
            if exact not in LAYOUTS:
                LAYOUTS[exact] = class_of_layout(value)
            classes += (LAYOUTS[exact], value.dtype, value.get_device())
        elif kind is list or kind is tuple:
            classes.append(class_of(value))
        elif kind is int:
            classes.append(class_of_size(value))
        elif kind is not float:  # An optimiser's numbers change with each step.
            classes.append(value if kind in (bool, str, torch.dtype) else None)
    if len(LAYOUTS) > 50_000:
        LAYOUTS.clear()
    return tuple(classes)
