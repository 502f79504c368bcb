"""A call as JSON, with a recipe in place of each tensor's values. A reproducer holds this file too."""

import math
from typing import Any, Dict

import torch

Recipe = Dict[str, Any]
CONSTANTS = (torch.dtype, torch.memory_format, torch.layout)


def recipe_of(tensor: Any, values: Any) -> Recipe:
    """Of `values`, which lie on the CPU, it keeps only their sign and their order of magnitude."""
    recipe: Recipe = {"sizes": list(tensor.shape), "strides": list(tensor.stride()), "dtype": str(tensor.dtype)[6:]}
    recipe.update(on_device=tensor.device.type != "cpu", draw="zeros", scale=1)
    if values is None or values.numel() == 0 or values.is_complex():
        return dict(recipe, draw="normal" if tensor.is_floating_point() or tensor.is_complex() else "zeros")
    values = values.double().nan_to_num(0, 0, 0)
    largest = values.abs().max().item()
    if not tensor.is_floating_point():
        return dict(recipe, draw="whole", scale=2 ** int(math.log2(largest + 1)))
    if largest > 0:
        scale = 2.0 ** max(-14, min(math.floor(math.log2(largest)), 8))
        recipe.update(draw="positive" if values.min() >= 0 else "normal", scale=scale)
    return recipe


def drawn(recipe: Recipe, generator: Any) -> Any:
    sizes, scale = recipe["sizes"], recipe["scale"]
    on_host = {"generator": generator, "device": "cpu"}
    if recipe["draw"] == "whole":
        return torch.randint(scale, sizes, **on_host)
    if recipe["draw"] == "positive":
        return (0.25 + 0.7 * torch.rand(sizes, dtype=torch.float32, **on_host)) * scale
    return torch.randn(sizes, dtype=torch.float32, **on_host) * (scale / 2 if recipe["draw"] == "normal" else 0)


def span_of(sizes: Any, strides: Any) -> int:
    return 0 if 0 in sizes else 1 + sum((size - 1) * stride for size, stride in zip(sizes, strides))


def laid_out(values: Any, recipe: Recipe, device: Any) -> Any:
    """The layout is made on the CPU, so that no kernel of the device has a hand in it."""
    sizes, strides = recipe["sizes"], recipe["strides"]
    storage = torch.zeros(span_of(sizes, strides), dtype=getattr(torch, recipe["dtype"]), device="cpu")
    # An expanded axis has one element.
    distinct = tuple(slice(0, 1) if stride == 0 else slice(None) for stride in strides)
    storage.as_strided(sizes, strides)[distinct].copy_(values[distinct])
    return storage.to(device if recipe["on_device"] else "cpu").as_strided(sizes, strides)


def as_json(value: Any) -> Any:
    """For any argument but a tensor or a list."""
    if isinstance(value, CONSTANTS):
        return {"constant": str(value)[6:]}
    if isinstance(value, torch.device):
        return {"device": value.type != "cpu"}
    if isinstance(value, float) and not math.isfinite(value):
        return {"number": str(value)}
    return value if isinstance(value, (bool, int, float, str)) else None


def rebuilt(described: Any, device: Any, generator: Any) -> Any:
    if isinstance(described, list):
        return [rebuilt(item, device, generator) for item in described]
    if not isinstance(described, dict):
        return described
    if "sizes" in described:
        return laid_out(
            described["values"] if "values" in described else drawn(described, generator), described, device
        )
    if "constant" in described:
        return getattr(torch, described["constant"])
    if "number" in described:
        return float(described["number"])
    return torch.device(device if described["device"] else "cpu")


def function_named(name: str) -> Any:
    """Such as "mm.default"."""
    operator, overload = name.split(".")
    return getattr(getattr(torch.ops.aten, operator), overload)
