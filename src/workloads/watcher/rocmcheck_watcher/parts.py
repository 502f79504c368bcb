"""Windows into a call that is too large for the CPU, along axes whose rows do not depend on each other."""

import math
import random
from typing import Any, Dict, List, NamedTuple, Optional, Sequence, Tuple

import torch

from .operators import Named, Operator, tensors_in

MOST_ELEMENTS = 1 << 23
MOST_PRODUCTS = 1 << 30


class Axis(NamedTuple):
    """Where it lies in each argument, and in each result. A result that is not listed needs all of it."""

    inputs: Dict[str, int]
    results: Dict[int, int]
    unit: int = 1  # Rows that must stay together.


class Band(NamedTuple):
    """Some rows of a convolution's image, and those of their result that the cut has no effect on."""

    start: int
    length: int
    first_valid: int
    valid: int
    first_of_whole: int


Window = Tuple[Axis, int, int]


def shapes_in(named: Named) -> Dict[str, Any]:
    return {name: value.shape for name, value in named.items() if isinstance(value, torch.Tensor)}


def broadcast_axes(named: Named, rank: int, but: Sequence[int] = ()) -> List[Axis]:
    shapes = shapes_in(named)
    axes = []
    for axis in range(-rank, 0):
        inputs = {name: axis for name, shape in shapes.items() if len(shape) >= -axis and shape[axis] > 1}
        if inputs and rank + axis not in but:
            axes.append(Axis(inputs, {0: axis}))
    return axes


def product_axes(named: Named) -> List[Axis]:
    shapes = shapes_in(named)
    names = [name for name in shapes if name not in ("out", "scale_a", "scale_b", "bias")]
    left, right = names[-2:]
    others = {name: named[name] for name in shapes if name not in (left, right)}
    axes = [Axis({left: -2}, {0: -2}), Axis({right: -1}, {0: -1})]
    if len(shapes[left]) == 3:
        axes.insert(0, Axis({left: -3, right: -3}, {0: -3}))
    for shared in broadcast_axes(others, 3):
        for axis in axes:
            if axis.results == shared.results:
                axis.inputs.update(shared.inputs)
    return axes


def convolution_axes(name: str, named: Named, turn: int) -> List[Axis]:
    has_free_channels = named["groups"] == 1 and not named["transposed"]
    if name == "convolution":
        return [Axis({"input": 0}, {0: 0})] + [Axis({"weight": 0, "bias": 0}, {0: 1})] * has_free_channels
    # The input's gradient needs all channels of the output, and the weight's the whole batch.
    if has_free_channels and (turn % 2 or not named["output_mask"][0]):
        return [Axis({"grad_output": 1, "weight": 0}, {1: 0, 2: 0}), Axis({"input": 1, "weight": 1}, {1: 1})]
    return [Axis({"grad_output": 0, "input": 0}, {0: 0})] + [
        Axis({"input": 1, "weight": 1}, {0: 1})
    ] * has_free_channels


def attention_axes(name: str, named: Named) -> List[Axis]:
    count = 3 if "backward" in name else 1
    four = {name: value for name, value in named.items() if isinstance(value, torch.Tensor) and value.dim() == 4}
    is_grouped = named["query"].shape[1] != named["key"].shape[1]
    axes = [
        Axis(axis.inputs, dict.fromkeys(range(count), axis.results[0]))
        for axis in broadcast_axes(four, 4, (1, 2, 3) if is_grouped else (2, 3))
    ]
    if count == 1 and not named.get("is_causal"):
        masks = [one for one in ("attn_bias", "attn_mask") if one in four and four[one].shape[2] > 1]
        axes.append(Axis(dict.fromkeys(["query", *masks], 2), {0: 2}))
    return axes


def free_axes(operator: Operator, named: Named, turn: int) -> List[Axis]:
    name, shapes = operator.short_name, shapes_in(named)
    rank = max(map(len, shapes.values()), default=0)
    full = [one for one, shape in shapes.items() if len(shape) == rank]
    if operator.is_pointwise:
        return broadcast_axes(named, rank)
    if name in ("mm", "addmm", "bmm", "baddbmm", "_scaled_mm", "_int_mm"):
        return product_axes(named)
    if name in ("convolution", "convolution_backward"):
        return convolution_axes(name, named, turn)
    if "attention" in name and "query" in shapes and rank == 4:
        return attention_axes(name, named)
    if "softmax" in name and "dim" in named:
        return broadcast_axes(named, rank, [named["dim"] % rank])
    if name == "embedding":
        return [Axis({"weight": 1}, {0: -1})]
    if "batch_norm" in name:
        inputs = {one: 1 if one in full else 0 for one, shape in shapes.items() if shape != (0,)}
        return [Axis(inputs, {0: 1, 1: 0, 2: 0})]
    if name in ("sum", "mean", "amax", "amin") and named.get("dim"):
        reduced = [axis % rank for axis in named["dim"]]
        kept = [axis for axis in range(rank) if axis not in reduced]
        return [Axis({"self": axis}, {0: axis if named.get("keepdim") else kept.index(axis)}) for axis in kept]
    if name == "native_group_norm":
        channels = Axis({"input": 1, "weight": 0, "bias": 0}, {0: 1}, named["C"] // named["group"])
        return [Axis({"input": 0}, {0: 0}), channels]
    if name.startswith("native_layer_norm"):
        return [Axis(dict.fromkeys(full, axis), {0: axis}) for axis in range(rank - len(named["normalized_shape"]))]
    if ("pool" in name or "upsample" in name) and "input_size" not in named and rank > 3:
        return [Axis(dict.fromkeys(full, axis), {0: axis}) for axis in (0, 1)]
    return []


def products_in(name: str, named: Named) -> float:
    shapes = shapes_in(named)
    if name.startswith("convolution"):
        places = math.prod(shapes["input"][2:]) / math.prod(named["stride"])
        return float(shapes["input"][0] * places * math.prod(shapes["weight"]) * (3 if "backward" in name else 1))
    if "attention" in name and "query" in shapes:
        return float(math.prod(shapes["query"]) * shapes["key"][-2] * (6 if "backward" in name else 2))
    if name.endswith("mm"):
        left, right = [shape for one, shape in shapes.items() if one not in ("out", "scale_a", "scale_b", "bias")][-2:]
        return float(math.prod(left) * right[-1])
    return 0


def excess(name: str, named: Named) -> float:
    """How many times too large it is."""
    elements = sum(tensor.numel() for tensor in tensors_in(named))
    shapes = shapes_in(named)
    if name.endswith("mm") or name == "convolution":
        # The result can be far larger than the inputs.
        terms = math.prod(shapes["weight"][1:]) if name == "convolution" else list(shapes.values())[-1][-2:][0]
        elements += products_in(name, named) / max(terms, 1)
    return float(max(elements / MOST_ELEMENTS, products_in(name, named) / MOST_PRODUCTS))


class Part:
    """All of a call, or some windows into it."""

    def __init__(self) -> None:
        self.windows: List[Window] = []
        self.entries: Optional[List[int]] = None  # Of an operator on lists of tensors.
        self.entry_count = 0
        self.band: Optional[Band] = None

    @property
    def is_whole(self) -> bool:
        return not self.windows and self.entries is None

    def of_arguments(self, named: Named) -> Named:
        part = dict(named)
        for name, value in named.items():
            if self.entries is not None and isinstance(value, (list, tuple)) and len(value) == self.entry_count:
                part[name] = [value[entry] for entry in self.entries]
        for axis, start, length in self.windows:
            for name, place in axis.inputs.items():
                if part.get(name) is not None:
                    part[name] = part[name].narrow(place, start, length)
        if self.band:
            part["input"] = part["input"].narrow(2, self.band.start, self.band.length)
        if self.windows and "HxW" in part:
            batch, channels = part["input"].shape[:2]
            part.update(N=batch, C=channels, group=channels * named["group"] // named["C"])
        if self.windows and part.get("bias_sizes"):
            part["bias_sizes"] = [part["weight"].shape[0]]
        return part

    def of_results(self, results: List[Any]) -> List[Any]:
        if self.entries is not None:
            return [one for place, one in enumerate(results) if place % self.entry_count in self.entries]
        part = list(results)
        for axis, start, length in self.windows:
            for place, result in enumerate(part):
                is_kept = result is not None and place in axis.results
                part[place] = result.narrow(axis.results[place], start, length) if is_kept else None
        return [part[0].narrow(2, self.band.first_of_whole, self.band.valid)] if self.band else part

    def of_reference(self, results: List[Any]) -> List[Any]:
        return [results[0].narrow(2, self.band.first_valid, self.band.valid)] if self.band else results


def band_of(named: Named, length: int, place: float) -> Optional[Band]:
    """`place` goes from 0 at the top of the image to 1 at its bottom."""
    size, stride, padding = named["input"].shape[2], named["stride"][0], named["padding"][0]
    reach = named["dilation"][0] * (named["weight"].shape[2] - 1) + 1
    start = math.ceil(place * (size - length) / stride) * stride
    length = min(length, size - start)
    first = math.ceil(padding / stride) if start > 0 else 0
    last = (length + padding * (2 if start + length == size else 1) - reach) // stride
    return Band(start, length, first, last + 1 - first, start // stride + first) if last >= first else None


def narrow_to_band(part: Part, named: Named, place: float) -> None:
    length = named["input"].shape[2]
    while length > 16 and excess("convolution", part.of_arguments(named)) > 1:
        length = (length + 1) // 2
        part.band = band_of(named, length, place) or part.band


def some_entries(tensors: List[Any], lists: int, dice: random.Random) -> Optional[Part]:
    part, room = Part(), MOST_ELEMENTS // lists
    chosen = []
    for entry in dice.sample(range(len(tensors)), len(tensors)):
        if tensors[entry].numel() <= room:
            chosen.append(entry)
            room -= tensors[entry].numel()
    part.entries, part.entry_count = sorted(chosen), len(tensors)
    return part if chosen else None


def choose_part(
    operator: Operator, named: Named, turn: int, dice: random.Random, focus: Optional[Sequence[int]] = None
) -> Optional[Part]:
    """The first turn takes the last rows, which a capped grid leaves unwritten. `focus` indexes the first result."""
    part = Part()
    if excess(operator.short_name, named) <= 1:
        return part
    if operator.short_name.startswith(("_foreach", "_fused", "_amp_foreach")):
        lists = [value for value in named.values() if isinstance(value, list) and list(tensors_in(value))]
        return some_entries(lists[0], len(lists), dice)
    axes = free_axes(operator, named, turn)
    for number, axis in enumerate(axes):
        name, place = next(iter(axis.inputs.items()))
        size = length = named[name].shape[place] // axis.unit
        # Products shrink best along both of their axes at once.
        least = 1 if number + 1 == len(axes) or not operator.short_name.endswith("mm") or place == -3 else min(size, 64)
        part.windows.append((axis, 0, length * axis.unit))
        while length > least and excess(operator.short_name, part.of_arguments(named)) > 1:
            length = (length + 1) // 2
            start = size - length if turn < 2 else dice.randrange(size - length + 1)
            if focus is not None and 0 in axis.results:
                start = min(focus[axis.results[0]] // axis.unit, size - length)
            part.windows[-1] = (axis, start * axis.unit, length * axis.unit)
        if number == 0 and operator.short_name == "convolution" and not named["transposed"]:
            place_of_band = 1 if turn < 2 else dice.random()
            if focus is not None:
                place_of_band = min(1, focus[2] * named["stride"][0] / named["input"].shape[2])
            narrow_to_band(part, named, place_of_band)
        if excess(operator.short_name, part.of_arguments(named)) <= 1:
            return part
    return None
