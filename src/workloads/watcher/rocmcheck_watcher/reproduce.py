"""The end of a reproducer, which starts with recipes.py and references.py."""

import sys
from typing import Any, Dict

import torch

from .recipes import function_named, rebuilt
from .references import call, mapped, on_cpu, results_of


def reproduce(described: Dict[str, Any], device: str, limit: float) -> None:
    """A file from --save-tensors, as the script's argument, takes the place of random values."""
    if len(sys.argv) > 1:
        described = torch.load(sys.argv[1], weights_only=True)
    function, generator = function_named(described["operator"]), torch.Generator().manual_seed(0)
    for _ in range(16):
        named = {name: rebuilt(value, device, generator) for name, value in described["arguments"].items()}
        before = mapped(lambda value: value.to("cpu", copy=True) if torch.is_tensor(value) else value, named)
        returned = call(function, named)
        if described["operator"].startswith("native_dropout."):
            before["drawn_mask"] = returned[1]
        for actual, exact in zip(results_of(function, named, returned), on_cpu(function, before, torch.float64)):
            if actual is None or exact is None or exact.numel() == 0:
                continue
            exact = exact.to(torch.complex128)
            is_finite = exact.to(torch.complex64).isfinite()
            error = (actual.cpu().to(torch.complex128) - exact).abs().where(is_finite, torch.zeros(()).double()).max()
            error /= exact.abs().nan_to_num(0, 0, 0).max().item() or 1
            if not error <= limit:
                sys.exit(f"wrong on {device}: off by {error:.3g} of the largest value (torch {torch.__version__})")
    print("right")
