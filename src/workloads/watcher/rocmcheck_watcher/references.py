"""What the CPU makes of a call. A reproducer holds this file too, so it needs only PyTorch."""

from typing import Any, Callable, Dict, List, Optional

import torch

aten = torch.ops.aten
Arguments = Dict[str, Any]
# These update their running statistics, though their schemas deny it.
STATISTICS = ("running_mean", "running_var")
# Of other operators only the first result is compared: the rest is for the backward pass, and differs by device.
ALL_RESULTS = ("backward", "_foreach", "_mean", "minmax", "native_layer_norm", "native_group_norm", "_copy")


class NoReference(Exception):
    pass


def mapped(change: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, dict):
        return {name: mapped(change, item) for name, item in value.items()}
    return [mapped(change, item) for item in value] if isinstance(value, (list, tuple)) else change(value)


def call(function: Any, named: Arguments) -> Any:
    given = [one for one in function._schema.arguments if one.name in named]
    keywords = {one.name: named[one.name] for one in given if one.kwarg_only}
    return function(*[named[one.name] for one in given if not one.kwarg_only], **keywords)


def flattened(value: Any) -> List[Any]:
    return [leaf for item in value for leaf in flattened(item)] if isinstance(value, (list, tuple)) else [value]


def results_of(function: Any, named: Arguments, returned: Any) -> List[Any]:
    """What a call has made or changed. A gradient that nobody asked for is None."""
    name = function._schema.name
    written = [one.name for one in function._schema.arguments if one.alias_info and one.alias_info.is_write]
    results = flattened(returned if function._schema.returns else [named.get(one) for one in written])
    if function._schema.returns and not any(part in name for part in ALL_RESULTS):
        results = results[:1]
    if "attention_backward" in name:
        results = results[:3]
    if "batch_norm" in name and "backward" not in name:
        results += [named.get(one) for one in STATISTICS]
    for place, is_wanted in enumerate(named.get("output_mask") or named.get("grad_input_mask") or []):
        results[place : place + 1] = results[place : place + 1] if is_wanted else [None]
    return results


def attention(name: str, given: Arguments) -> Any:
    """The CPU's fused kernel rounds in the same places as a GPU's."""
    query, key, value = given["query"], given["key"], given["value"]
    is_causal = given.get("is_causal", False)
    if given.get("dropout_p"):
        raise NoReference("the operator draws random numbers")
    if is_causal and "flash_attention" in name and query.shape[-2] != key.shape[-2]:
        raise NoReference("more than one result is right")
    mask = next((given[one] for one in ("attn_bias", "attn_mask") if given.get(one) is not None), None)
    if mask is not None and mask.dtype == torch.bool:
        mask = query.new_zeros(mask.shape).masked_fill(~mask, float("-inf"))
    group = query.shape[-3] // key.shape[-3]
    key, value = (one.repeat_interleave(group, -3).contiguous() for one in (key, value))
    query = query.contiguous()
    options = {"attn_mask": mask if mask is None else mask.to(query.dtype), "scale": given.get("scale")}
    out, logsumexp = aten._scaled_dot_product_flash_attention_for_cpu(query, key, value, 0.0, is_causal, **options)
    if "backward" not in name:
        return out
    upstream = given["grad_out" if "grad_out" in given else "grad_out_"].contiguous()
    of_query, *others = aten._scaled_dot_product_flash_attention_for_cpu_backward(
        upstream, query, key, value, given["out"].contiguous(), logsumexp, 0.0, is_causal, **options
    )
    return [of_query, *(one.unflatten(-3, (-1, group)).sum(-3) for one in others)]


def batch_norm(name: str, given: Arguments) -> Any:
    values = list(given.values())
    if "backward" not in name:
        return aten.native_batch_norm(*values[:8])
    return aten.native_batch_norm_backward(values[1], values[0], *values[2:7], True, values[7], [True] * 3)


def scaled_product(_name: str, given: Arguments) -> Any:
    scales = given["scale_a"], given["scale_b"]
    if given.get("scale_result") is not None or any(one.dim() == 1 < one.numel() for one in scales):
        raise NoReference("the CPU has no such operator")
    wide = scales[0].dtype
    product = (given["self"].to(wide) * scales[0]) @ (given["mat2"].to(wide) * scales[1])
    return product if given.get("bias") is None else product + given["bias"]


def dropout(_name: str, given: Arguments) -> Any:
    """By the mask that the device drew."""
    is_off = given.get("train") is False or given["p"] == 1
    return given["input"] * given["drawn_mask"] * (1 if is_off else 1 / (1 - given["p"]))


FUSED_ATTENTION = [f"_scaled_dot_product_{kind}_attention" for kind in ("flash", "efficient", "cudnn")]
SPECIAL: Dict[str, Callable[[str, Arguments], Any]] = {
    "scaled_dot_product_attention": attention,
    "_scaled_dot_product_flash_attention_for_cpu": attention,
    **{name + end: attention for name in FUSED_ATTENTION for end in ("", "_backward")},
    **{f"{maker}_batch_norm{end}": batch_norm for maker in ("miopen", "cudnn") for end in ("", "_backward")},
    "_scaled_mm": scaled_product,
    "native_dropout": dropout,
}


def on_cpu(function: Any, named: Arguments, dtype: Optional[Any]) -> List[Any]:
    """Its results with all floating-point numbers in `dtype` or, with None, as the call has them."""

    def convert(value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            if dtype is not None and value.is_complex():
                return value.to("cpu", torch.complex128 if dtype == torch.float64 else value.dtype, copy=True)
            return value.to("cpu", dtype if dtype and value.is_floating_point() else value.dtype, copy=True)
        if isinstance(value, torch.dtype) and value.is_floating_point:
            return dtype or value
        return torch.device("cpu") if isinstance(value, torch.device) else value

    given = mapped(convert, named)
    name = function._schema.name.split("::")[1]
    if dtype is not None and given.get("half_to_float"):
        given["half_to_float"] = False
    if given.get("pin_memory"):
        given["pin_memory"] = False
    if name in ("mm", "bmm", "addmm", "baddbmm") and "out_dtype" in given and dtype is not None:
        del given["out_dtype"]
        function = getattr(aten, name).default
    returned = SPECIAL[name](name, given) if name in SPECIAL else call(function, given)
    return results_of(function, given, returned)
