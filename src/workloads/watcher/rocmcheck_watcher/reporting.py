"""Turns what was measured of a call into a line of the journal. No value of a tensor gets into it."""

import json
import math
import os
import sys
import sysconfig
import threading
from typing import Any, Dict, List, Optional

import torch

from .journal import FOLDER, SETTINGS
from .measuring import Measured, Snapshot, copied_to_host
from .operators import Named, Operator, tensors_in
from .recipes import as_json, recipe_of
from .references import mapped

STANDARD_LIBRARY = sysconfig.get_paths()["stdlib"]
TORCH = os.path.dirname(torch.__file__)
MOST_LISTED = 6


def place_in_program() -> str:
    """The innermost line of the user's own, or else of a package. The thread of a backward pass has neither."""
    places: List[str] = []
    for frame in (sys._getframe(), sys._current_frames().get(threading.main_thread().ident or 0)):
        while frame is not None:
            path = frame.f_code.co_filename
            is_package = "site-packages" in path or "dist-packages" in path
            is_plumbing = path.startswith((FOLDER, TORCH, "<frozen")) or (
                path.startswith(STANDARD_LIBRARY) and not is_package
            )
            if not is_plumbing and not is_package:
                return f"{path}:{frame.f_lineno}"
            if not is_plumbing:
                places.append(f"{path}:{frame.f_lineno}")
            frame = frame.f_back
    return places[0] if places else ""


def backward_node() -> str:
    node = getattr(torch._C, "_current_autograd_node", lambda: None)()
    return "" if node is None else str(node.name())


def spelled(value: Any, is_private: bool) -> str:
    if isinstance(value, torch.Tensor):
        layout = "" if value.is_contiguous() else f" strides {list(value.stride())}"
        return f"{str(value.dtype)[6:]}{list(value.shape)}{layout}"
    if isinstance(value, (list, tuple)):
        more = [f"{len(value) - MOST_LISTED} more"] if len(value) > MOST_LISTED else []
        return f"[{', '.join([*(spelled(item, is_private) for item in value[:MOST_LISTED]), *more])}]"
    # A number may have come out of a tensor.
    return "number" if isinstance(value, (float, complex)) or (is_private and type(value) is int) else str(value)


def describe(operator: Operator, named: Named) -> Dict[str, Any]:
    tensors = list(tensors_in(named))
    arguments = [spelled(value, name in operator.values) for name, value in named.items()]
    return {
        "operator": operator.name,
        "label": f"{operator.short_name}({', '.join(arguments)})",
        "shapes": [list(tensor.shape) for tensor in tensors[: 2 * MOST_LISTED]],
        "node": backward_node(),
    }


def located(operator: Operator, named: Named) -> Dict[str, Any]:
    devices = [str(tensor.device) for tensor in tensors_in(named) if tensor.device.type != "cpu"]
    device = devices[0] if devices else str(named.get("device") or "cpu")
    return dict(describe(operator, named), place=place_in_program(), device=device)


def coarsened(value: Any) -> Any:
    """A number may have come out of a tensor. Small whole ones, such as exponents, choose a kernel."""
    if type(value) not in (int, float) or not math.isfinite(value) or value in range(-4, 5):
        return value
    return type(value)(math.copysign(2.0 ** math.floor(math.log2(abs(value))), value))


def call_recipe(operator: Operator, named: Named, known: Named, with_values: bool = False) -> Dict[str, Any]:
    """`known` are the same arguments on the CPU, or parts of them."""

    def describe_argument(value: Any, values: Any) -> Any:
        if isinstance(value, (list, tuple)):
            is_whole = isinstance(values, list) and len(values) == len(value)
            return [describe_argument(item, values[place] if is_whole else None) for place, item in enumerate(value)]
        if not isinstance(value, torch.Tensor):
            return as_json(value)
        return dict(recipe_of(value, values), **({"values": values} if with_values else {}))

    if not with_values:
        named = {**named, **mapped(coarsened, {name: named[name] for name in operator.values if name in named})}
    arguments = {name: describe_argument(value, known.get(name)) for name, value in named.items()}
    return {"operator": operator.function.__name__, "arguments": arguments}


def save_tensors(snapshot: Snapshot, named: Named, number: int) -> Optional[str]:
    """Only on request. The inputs of a large call that changes them are gone by now."""
    operator = snapshot.operator
    if not SETTINGS["save_to"] or (operator.written and not snapshot.part.is_whole):
        return None
    values = snapshot.inputs if snapshot.part.is_whole else mapped(copied_to_host, named)
    path: str = os.path.join(SETTINGS["save_to"], f"{operator.short_name.strip('_')}-{os.getpid()}-{number}.pt")
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        torch.save(call_recipe(operator, named, values, with_values=True), file)
    return path


def uses_tf32(operator: Operator, tensors: List[Any]) -> bool:
    """NVIDIA's GPUs and AMD's MI300 may then round the factors of float32 products to ten bits."""
    if not tensors or not tensors[0].is_cuda:
        return False
    target = getattr(torch.cuda.get_device_properties(tensors[0].device.index), "gcnArchName", "")
    if target.startswith("gfx") and not target.startswith(("gfx94", "gfx95")):
        return False
    is_convolution = operator.short_name.startswith("convolution")
    owner = (
        getattr(torch.backends.cudnn, "conv", torch.backends.cudnn) if is_convolution else torch.backends.cuda.matmul
    )
    if not is_convolution and not operator.has("product"):
        return False
    return bool(owner.fp32_precision == "tf32" if hasattr(owner, "fp32_precision") else owner.allow_tf32)


def entry_for(snapshot: Snapshot, named: Named, measured: Measured) -> Dict[str, Any]:
    operator = snapshot.operator
    numbers = {
        name: value for name, value in measured.items() if name not in ("is_notable", "severity", "cpu_gives_nan")
    }
    if not measured["is_notable"]:
        return dict(describe(operator, named), **numbers)
    recipe = json.dumps(call_recipe(operator, named, snapshot.inputs))
    return dict(located(operator, named), **numbers, recipe=recipe, tf32=uses_tf32(operator, operator.inputs_of(named)))
