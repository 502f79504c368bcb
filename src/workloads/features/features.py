"""Each feature gives pairs of tensors: what the device made with it, and what eager PyTorch gives in float64."""

import importlib.util
import sys
from typing import Any, Callable, List, Tuple

import torch

Pairs = List[Tuple[Any, Any]]
Feature = Callable[[str], Pairs]
tl: Any = None  # Triton's language, where its compiler looks for it.


class CannotRun(Exception):
    pass


def fp8_formats(device: str) -> Tuple[Any, Any]:
    """MI300 has formats of its own."""
    if not hasattr(torch, "_scaled_mm"):
        raise CannotRun("This PyTorch has no fp8 products")
    target = getattr(torch.cuda.get_device_properties(device), "gcnArchName", "") if device != "cpu" else ""
    if target.startswith("gfx94"):
        return torch.float8_e4m3fnuz, torch.float8_e5m2fnuz
    if target.startswith("gfx") and not target.startswith(("gfx95", "gfx12")):
        raise CannotRun(f"{target.split(':')[0]} has no fp8 products")
    return torch.float8_e4m3fn, torch.float8_e5m2


def fp8_product(device: str, left_format: int, scales: List[Any]) -> Pairs:
    formats = fp8_formats(device)
    left, right = torch.randn(96, 256).to(formats[left_format]), torch.randn(160, 256).to(formats[0])
    placed = {"scale_a": scales[0].to(device), "scale_b": scales[1].to(device)}
    product = torch._scaled_mm(left.to(device), right.to(device).t(), **placed, out_dtype=torch.bfloat16)
    product = product[0] if isinstance(product, tuple) else product  # Up to 2.4, its maximum came with it.
    return [(product, (left.double() * scales[0]) @ (right.double().t() * scales[1]))]


def fp8_by_tensor(device: str) -> Pairs:
    return fp8_product(device, 0, [torch.tensor(0.75), torch.tensor(3.0)])


def fp8_by_row(device: str) -> Pairs:
    return fp8_product(device, 0, [torch.rand(96, 1) + 0.5, torch.rand(1, 160) + 0.5])


def fp8_mixed(device: str) -> Pairs:
    return fp8_product(device, 1, [torch.tensor(0.75), torch.tensor(3.0)])


def block(inputs: Any, first: Any, second: Any) -> Any:
    hidden = torch.nn.functional.silu(torch.nn.functional.layer_norm(inputs, inputs.shape[-1:]) @ first)
    return hidden @ second + inputs.softmax(-1)


def inputs_of_block(dtype: Any) -> List[Any]:
    return [one.to(dtype) for one in (torch.randn(48, 128), torch.randn(128, 200) / 11, torch.randn(200, 128) / 14)]


def autocast_with_scaler(device: str) -> Pairs:
    """The first step overflows, so the scaler must skip it and lower its scale. The second must be taken."""
    if device == "cpu":
        raise CannotRun("The gradient scaler is for GPUs")
    inputs, *weights = inputs_of_block(torch.float32)
    placed = [weight.to(device).requires_grad_() for weight in weights]
    optimiser = torch.optim.SGD(placed, lr=0.5)
    scaler = torch.cuda.amp.GradScaler(init_scale=2.0**40, backoff_factor=2.0**-30)
    for _ in range(2):
        optimiser.zero_grad()
        with torch.autocast("cuda", torch.float16):
            loss = block(inputs.to(device), *placed).square().mean()
        scaler.scale(loss).backward()
        scaler.step(optimiser)
        scaler.update()
    exact = [weight.double().requires_grad_() for weight in weights]
    gradients = torch.autograd.grad(block(inputs.double(), *exact).square().mean(), exact)
    steps = [after.detach().cpu() - before for after, before in zip(placed, weights)]
    scales = torch.tensor([scaler.get_scale()]), torch.tensor([2.0**10])
    return [*zip(steps, (-0.5 * gradient for gradient in gradients)), scales]


def need_triton() -> None:
    if importlib.util.find_spec("triton") is None:
        raise CannotRun("Triton is not installed")


def compiled(device: str, dtype: Any) -> Pairs:
    if not hasattr(torch, "compile"):
        raise CannotRun("This PyTorch has no torch.compile")
    if device != "cpu":
        need_triton()
    # A pool of compiling processes would take longer to start than the work does.
    importlib.import_module("torch._inductor.config").compile_threads = 1  # type: ignore[attr-defined]
    given, upstream = inputs_of_block(dtype), torch.randn(48, 128).to(dtype)

    def both_passes(function: Any, place: Callable[[Any], Any]) -> List[Any]:
        leaves = [place(one).detach().requires_grad_() for one in given]
        result = function(*leaves)
        return [result, *torch.autograd.grad(result, leaves, place(upstream))]

    actual = both_passes(torch.compile(block, fullgraph=True, dynamic=False), lambda one: one.to(device))
    return list(zip(actual, both_passes(block, torch.Tensor.double)))


def compiled_float32(device: str) -> Pairs:
    return compiled(device, torch.float32)


def compiled_float16(device: str) -> Pairs:
    return compiled(device, torch.float16)


def softmax_kernel(source, target, columns):  # type: ignore[no-untyped-def]
    places = tl.program_id(0) * columns + tl.arange(0, 1024)
    is_inside = tl.arange(0, 1024) < columns
    row = tl.load(source + places, mask=is_inside, other=-1e30)
    powers = tl.exp(row - tl.max(row, axis=0))
    tl.store(target + places, powers / tl.sum(powers, axis=0), mask=is_inside)


def product_kernel(left, right, target):  # type: ignore[no-untyped-def]
    rows = tl.program_id(0) * 32 + tl.arange(0, 32)[:, None]
    columns = tl.program_id(1) * 32 + tl.arange(0, 32)[None, :]
    total = tl.zeros((32, 32), dtype=tl.float32)
    for start in range(0, 128, 32):
        terms = start + tl.arange(0, 32)
        total += tl.dot(tl.load(left + rows * 128 + terms[None, :]), tl.load(right + terms[:, None] * 128 + columns))
    tl.store(target + rows * 128 + columns, total.to(tl.float16))


def launch(kernel: Any, grid: Tuple[int, ...], device: str, *arguments: Any) -> None:
    global tl
    if device == "cpu":
        raise CannotRun("Triton is for GPUs")
    need_triton()
    tl = importlib.import_module("triton.language")
    importlib.import_module("triton").jit(kernel)[grid](*arguments)


def triton_softmax(device: str) -> Pairs:
    source, target = torch.randn(67, 781), torch.zeros(67, 781).to(device)
    launch(softmax_kernel, (67,), device, source.to(device), target, 781)
    return [(target, source.double().softmax(1))]


def triton_product(device: str) -> Pairs:
    left, right = torch.randn(2, 128, 128).half()
    target = torch.zeros_like(left).to(device)
    launch(product_kernel, (4, 4), device, left.to(device), right.to(device), target)
    return [(target, left.double() @ right.double())]


def graph_replay(device: str) -> Pairs:
    if device == "cpu":
        raise CannotRun("Graphs are for GPUs")
    given = inputs_of_block(torch.float32)
    placed = [one.to(device) for one in given]
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    # The libraries set themselves up on a stream's first call, which a capture does not allow.
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        block(*placed)
    torch.cuda.synchronize()
    with torch.cuda.graph(graph, stream=stream):
        result = block(*placed)
    pairs = []
    for inputs in torch.randn(3, *given[0].shape):
        placed[0].copy_(inputs)
        graph.replay()
        pairs.append((result.cpu(), block(inputs.double(), given[1].double(), given[2].double())))
    return pairs


def run(feature: Feature, device: str, seed: int) -> List[Any]:
    torch.manual_seed(seed)
    if device.startswith("cuda") and torch.cuda.is_available():
        # Triton and graphs take the current device, whatever that of their tensors.
        torch.cuda.set_device(torch.device(device).index or 0)
    return [tensor for pair in feature(device) for tensor in pair]


def reproduce(feature: Feature, device: str, seed: int, limit: float) -> None:
    tensors = [tensor.detach().cpu().double() for tensor in run(feature, device, seed)]
    for actual, exact in zip(tensors[::2], tensors[1::2]):
        error = (actual - exact).abs().max() / exact.abs().max()
        if not error <= limit:
            sys.exit(f"wrong on {device}: off by {error:.3g} of the largest value (torch {torch.__version__})")
    print("right")
