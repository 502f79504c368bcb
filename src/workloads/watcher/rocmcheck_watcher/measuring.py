"""How far the results of one call lie from the CPU's. All of it happens on the CPU."""

import math
from typing import Any, Dict, List, Optional

import torch

from .operators import Named, Operator, tensors_in
from .parts import Part, products_in
from .references import NoReference, mapped, on_cpu, results_of

Measured = Dict[str, Any]
# Below these, no bound is ever set, so nothing more needs to be worked out.
SURELY_RIGHT = {torch.float64: 1e-12, torch.float32: 1e-5, torch.float16: 2**-9, torch.bfloat16: 2**-6}
BY_PRECISION = [torch.bfloat16, torch.float16, torch.float32, torch.float64]


def copied_to_host(value: Any) -> Any:
    return value.detach().to("cpu", copy=True) if isinstance(value, torch.Tensor) else value


def as_real(tensor: Any) -> Any:
    return torch.view_as_real(tensor.resolve_conj()) if tensor.is_complex() else tensor


def has_nan(tensor: Any) -> bool:
    return (tensor.is_floating_point() or tensor.is_complex()) and bool(as_real(tensor).float().isnan().any())


def largest_of(tensor: Any) -> float:
    return float(tensor.abs().nan_to_num(0, 0, 0).max()) if tensor.numel() else 0.0


def coarsest_dtype(tensors: List[Any]) -> Any:
    """A float32 result of half-precision inputs may have been rounded on the way."""
    present = {as_real(tensor).dtype for tensor in tensors if tensor.dim() > 0} or {as_real(tensors[0]).dtype}
    return next((dtype for dtype in BY_PRECISION if dtype in present), torch.float32)


def writes_twice(name: str, inputs: Named) -> bool:
    """Where several values go to one place, any of them may stay."""
    if inputs.get("accumulate") or inputs.get("reduce") or not isinstance(inputs.get("self"), torch.Tensor):
        return False
    count = torch.zeros(inputs["self"].shape, dtype=torch.float32, device="cpu")
    if "index_put" in name:
        torch.ops.aten.index_put_(count, inputs["indices"], count.new_ones(()), True)
    elif name.rstrip("_") == "scatter":
        count.scatter_add_(inputs["dim"], inputs["index"], count.new_ones(inputs["index"].shape))
    elif name.rstrip("_") in ("index_copy", "put"):
        return bool(inputs["index"].unique().numel() < inputs["index"].numel())
    return bool((count > 1).any())


def lists_overlap(named: Named) -> bool:
    """Then the result depends on the order of the entries."""
    if not isinstance(named.get("self"), (list, tuple)):
        return False
    others = {tensor.data_ptr(): place for value in named.values() for place, tensor in enumerate(tensors_in(value))}
    return any(others[tensor.data_ptr()] != place for place, tensor in enumerate(named["self"]))


def selected_by(name: str, inputs: Named, indices: Any) -> Any:
    """Ties may be broken either way, so an index counts by the value that it selects."""
    source, axis = inputs["self"], inputs.get("dim")
    if "pool" in name:
        first = -int(name[name.index("pool") + 4])
        source, flat, axis = source.flatten(first), indices.flatten(first), -1
    elif source.dim() == 0 or (axis is None and name.startswith("arg")):
        source, flat, axis = source.flatten(), indices.flatten(), 0
    else:
        axis = -1 if axis is None else axis
        flat = indices if indices.dim() == source.dim() else indices.unsqueeze(axis)
    chosen = source.gather(axis, flat.clamp(0, source.shape[axis] - 1)).double()
    return chosen.masked_fill((flat < 0) | (flat >= source.shape[axis]), math.nan).reshape(indices.shape)


class Snapshot:
    """The inputs of a part of a call, taken before it can change them."""

    def __init__(self, operator: Operator, named: Named, part: Part) -> None:
        self.operator, self.part = operator, part
        self.inputs: Named = mapped(copied_to_host, part.of_arguments(named))
        self.sources = operator.inputs_of(self.inputs)

    def reference(self, dtype: Any) -> List[Any]:
        return self.part.of_reference(on_cpu(self.operator.function, self.inputs, dtype))

    def in_own_dtypes(self) -> List[Any]:
        """Failing that, in float32, which is how a GPU computes half precision."""
        try:
            return self.reference(None)
        except RuntimeError:
            return self.reference(torch.float32)

    def exact(self) -> List[Any]:
        try:
            # A scaler's numbers must overflow as they do in float32.
            return self.reference(None if self.operator.short_name.startswith("_amp") else torch.float64)
        except RuntimeError:
            try:
                return self.reference(None)
            except RuntimeError:
                raise NoReference("the CPU has no such operator") from None

    def uncancelled(self) -> List[Any]:
        """The results had no terms cancelled."""
        positive = mapped(
            lambda one: one.abs() if isinstance(one, torch.Tensor) and one.is_floating_point() else one, self.inputs
        )
        return self.part.of_reference(on_cpu(self.operator.function, positive, torch.float32))

    def refuse_what_proves_nothing(self) -> None:
        if any(has_nan(tensor) for tensor in self.sources):
            raise NoReference("the inputs hold NaN")
        # Winograd's transforms and padded tiles spread an infinity in ways of their own.
        is_product = self.operator.has("product") or self.operator.short_name.startswith("convolution")
        if is_product and any(as_real(tensor).float().isinf().any() for tensor in self.sources):
            raise NoReference("the inputs hold infinity")

    def measure(self, named: Named, returned: Any) -> Measured:
        """The worst of its results."""
        self.refuse_what_proves_nothing()
        name = self.operator.short_name
        actual = mapped(copied_to_host, self.part.of_results(results_of(self.operator.function, named, returned)))
        if name == "native_dropout":
            self.inputs["drawn_mask"] = copied_to_host(self.part.of_results([returned[1]])[0])
        exact = self.exact()
        if self.operator.has("selects") and name.startswith("arg"):
            actual, exact = ([selected_by(name, self.inputs, one[0])] for one in (actual, exact))
            return Comparison(self, actual, exact, is_exact=True).worst()
        if self.operator.has("selects") and isinstance(returned, (tuple, list)):
            indices = copied_to_host(self.part.of_results([returned[1]])[0])
            actual, exact = [actual[0], selected_by(name, self.inputs, indices)], [exact[0], exact[0]]
            if named.get("sorted") is False:
                actual, exact = ([one.sort(named.get("dim", -1))[0] for one in side] for side in (actual, exact))
            return Comparison(self, actual, exact, is_exact=True).worst()
        worst = Comparison(self, actual, exact).worst()
        if worst["is_notable"] and (writes_twice(name, self.inputs) or lists_overlap(named)):
            raise NoReference("more than one result is right")
        return worst


class Comparison:
    def __init__(self, snapshot: Snapshot, actual: List[Any], exact: List[Any], is_exact: bool = False) -> None:
        self.snapshot, self.actual, self.exact, self.is_exact = snapshot, actual, exact, is_exact
        self.own: Optional[List[Any]] = None

    def worst(self) -> Measured:
        places = [
            place
            for place, (one, other) in enumerate(zip(self.actual, self.exact))
            if isinstance(one, torch.Tensor) and isinstance(other, torch.Tensor) and other.numel() > 0
        ]
        if not places:
            raise NoReference("the result is empty")
        return max(map(self.of_result, places), key=lambda one: one["severity"])

    def of_result(self, place: int) -> Measured:
        actual, exact = as_real(self.actual[place]), as_real(self.exact[place])
        is_float = actual.is_floating_point()
        dtype = coarsest_dtype([actual, *self.snapshot.sources]) if is_float else torch.int64
        measured: Measured = {"dtype": str(dtype)[6:], "result": place, "is_notable": False, "severity": 0.0}
        if actual.shape != exact.shape:
            return dict(measured, symptom="wrong_shape", is_notable=True, severity=math.inf)
        if not is_float:
            return self.of_whole_numbers(place, measured)
        if actual.element_size() == 1:
            exact = exact.to(actual.dtype)  # An eight-bit result is held against the rounded one.
        exact = exact.double()
        distance = (actual.double() - exact).abs_()
        largest = float(exact.abs().max())
        error = float(distance.max()) / (largest or 1)
        if math.isfinite(largest) and error <= SURELY_RIGHT[dtype]:
            return dict(measured, error=error, severity=error / SURELY_RIGHT[dtype], largest=largest or 1)
        return self.looked_into(place, actual, exact, distance, dict(measured, limit=SURELY_RIGHT[dtype]))

    def own_result(self, place: int) -> Any:
        if self.own is None:
            self.own = self.exact if self.is_exact else self.snapshot.in_own_dtypes()
        return as_real(self.own[place])

    def of_whole_numbers(self, place: int, measured: Measured) -> Measured:
        """A number in the call, such as the 0.1 of x > 0.1, may be rounded to the tensor's dtype or not."""
        actual = self.actual[place]
        wrong = actual != self.exact[place].to(actual.dtype)
        if wrong.any():
            wrong &= actual != self.own_result(place).to(actual.dtype)
        count = int(wrong.sum())
        if not count:
            return measured
        symptom = "wrong_values" if actual[wrong].any() else "never_written"
        return dict(
            measured, symptom=symptom, error=1, wrong=count, total=wrong.numel(), is_notable=True, severity=math.inf
        )

    def looked_into(self, place: int, actual: Any, exact: Any, distance: Any, measured: Measured) -> Measured:
        """Real values can overflow, or cancel. What the CPU makes of them in the same dtypes shows how much."""
        own = self.own_result(place).to(actual.dtype).double()
        overflows = ~exact.to(actual.dtype).double().isfinite()
        is_open = overflows | ~own.isfinite()
        distance.masked_fill_(is_open, 0)
        largest = largest_of(exact.masked_fill(is_open, 0)) or 1
        limit = measured.pop("limit")
        error = float(distance.max()) / largest
        measured.update(largest=largest, cpu_gives_nan=bool(own.isnan().any()), error=error, severity=error / limit)
        if error <= limit:
            return measured
        cpu_error = largest_of((own - exact).masked_fill_(is_open, 0)) / largest
        wrong = ~(distance <= max(limit, 4 * cpu_error) * largest)
        measured.update(cpu_error=cpu_error, wrong=int(wrong.sum()), total=wrong.numel(), is_notable=True)
        measured["symptom"] = "wrong_values" if actual.double()[wrong].any() or not wrong.any() else "never_written"
        if not math.isfinite(error):
            # On the way to a result that overflows, an infinity can turn into NaN in more places than on the CPU.
            if measured["cpu_gives_nan"]:
                return dict(measured, error=0, severity=0.0, is_notable=False, symptom="none")
            return dict(measured, symptom="not_finite", error=0, severity=math.inf)
        measured["severity"] = error / (limit + 4 * cpu_error)
        return self.with_conditioning(place, measured)

    def with_conditioning(self, place: int, measured: Measured) -> Measured:
        snapshot = self.snapshot
        name, count = snapshot.operator.short_name, self.exact[place].numel()
        terms = max([products_in(name, snapshot.inputs), *(tensor.numel() for tensor in tensors_in(snapshot.sources))])
        measured["terms"] = max(1, terms / count)
        if snapshot.operator.has("product") or snapshot.operator.has("sum") or name == "convolution_backward":
            measured["scale"] = largest_of(snapshot.uncancelled()[place])
        elif count < 16:
            # A result of a few elements can be all cancellation.
            measured["scale"] = sum(largest_of(one.double()) for one in snapshot.sources if one.is_floating_point())
        return measured
