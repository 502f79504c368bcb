"""Runs ATen operators for rocmcheck in the user's own PyTorch. docs/architecture.md describes the protocol."""

import sys

sys.path[:] = [folder for folder in sys.path if folder]  # Nothing is imported from the working directory.

import contextlib
import ctypes
import faulthandler
import gc
import importlib
import io
import json
import linecache
import os
import struct
import traceback
import types
from typing import Any, Dict, Iterator, List

Message = Dict[str, Any]
LENGTHS = struct.Struct("<QQ")
# With "overrideable" left on, a case that the chosen back end cannot take raises "Invalid backend".
ATTENTION_BACKENDS = ("flash", "mem_efficient", "math", "cudnn", "overrideable")


def insist_on_change() -> None:
    """The environment's .pth files have run by now, and may have put back what this run is to do without."""
    change = json.loads(os.environ.get("ROCMCHECK_CHANGE", "{}"))
    for name in change.get("unset", []):
        os.environ.pop(name, None)
    os.environ.update(change.get("set", {}))


class Executor:
    def __init__(self) -> None:
        insist_on_change()
        self.torch: Any = None
        self.tensors: Dict[int, Any] = {}
        self.payload_in = bytearray()
        self.payload_out = b""

    def hello(self, _request: Message) -> Message:
        # Collecting what the import makes would free nothing, and take a tenth of its time.
        gc.disable()
        with stack_on_trouble():
            import torch
        gc.freeze()
        gc.enable()

        self.torch = torch
        if sys.argv[1] == "rocblas":
            torch.backends.cuda.preferred_blas_library("cublas")  # Its name for rocBLAS in every release.
        # TF32 rounds products to ten bits, which would look like a fault.
        torch.backends.cuda.matmul.allow_tf32 = False
        torch.backends.cudnn.allow_tf32 = False
        return {"version": str(torch.__version__)}

    def load(self, request: Message) -> Message:
        module = request["module"]
        with stack_on_trouble():
            if os.path.isabs(module):
                ctypes.CDLL(module)
            else:
                importlib.import_module(module)
        return {}

    def devices(self, request: Message) -> Message:
        cuda = self.torch.cuda
        if not request["device"].startswith("cuda") or not cuda.is_available():
            return {}
        # In 2.4 and 2.5, device_count asks amdsmi, which overlooks ROCR_VISIBLE_DEVICES (pytorch#140398).
        count = getattr(self.torch._C, "_cuda_getDeviceCount", cuda.device_count)()
        gpus = [cuda.get_device_properties(index) for index in range(count)]
        listed = [{"name": gpu.name, "isa": target_of(gpu), "memory_bytes": gpu.total_memory} for gpu in gpus]
        return {"gpus": listed, "targets": cuda.get_arch_list()}

    def memory(self, request: Message) -> Message:
        device = self.torch.device(request["device"])
        if device.type != "cuda":
            return {}
        self.torch.cuda.empty_cache()
        return {"free_bytes": self.torch.cuda.mem_get_info(device.index or 0)[0]}

    def put(self, request: Message) -> Message:
        sizes, strides = request["sizes"], request["strides"]
        values = self.torch.empty(sizes, dtype=getattr(self.torch, request["dtype"]))
        size = len(self.payload_in)
        ctypes.memmove(values.data_ptr(), (ctypes.c_char * size).from_buffer(self.payload_in), size)
        if not strides:
            return self.keep(request, [values.to(request["device"])])
        # The layout is made on the CPU, so that no kernel of the device under test has a hand in it.
        storage = values.new_zeros(1 + sum((size - 1) * stride for size, stride in zip(sizes, strides)))
        storage.as_strided(sizes, strides).copy_(values)
        return self.keep(request, [storage.to(request["device"]).as_strided(sizes, strides)])

    def soil(self, request: Message) -> Message:
        # They are filled on the CPU, and all alive at once, as the results that take their places will be.
        blocks = [self.torch.full([size], request["byte"], dtype=self.torch.uint8) for size in request["sizes"]]
        blocks = [block.to(request["device"]) for block in blocks]
        return {}

    def get(self, request: Message) -> Message:
        tensor = self.tensors[request["id"]]
        values = tensor.detach().cpu().contiguous()
        self.payload_out = ctypes.string_at(values.data_ptr(), values.numel() * values.element_size())
        return {"tensors": [describe(request["id"], tensor)]}

    def call(self, request: Message) -> Message:
        name, _, overload = request["name"].partition(".")
        operator = getattr(getattr(self.torch.ops.aten, name, None), overload or "default", None)
        if operator is None or len(request["arguments"]) > len(operator._schema.arguments):
            return {"error": f"no such operator in this PyTorch: aten::{request['name']}"}
        inputs = iter(self.named(request["tensors"]))
        given = list(zip(operator._schema.arguments, (self.value(item, inputs) for item in request["arguments"])))
        with self.attention_backend(request["attention"]):
            results = operator(
                *(value for parameter, value in given if not parameter.kwarg_only),
                **{parameter.name: value for parameter, value in given if parameter.kwarg_only},
            )
        returned = list(results) if isinstance(results, (tuple, list)) else [results][: len(operator._schema.returns)]
        return self.keep(request, returned + self.named([request["tensors"][place] for place in request["updated"]]))

    def script(self, request: Message) -> Message:
        module = module_of("rocmcheck_script", self.payload_in.decode())
        try:
            return self.keep(request, eval(request["expression"], vars(module)))
        except module.CannotRun as reason:
            return {"error": str(reason)}

    def invoke(self, request: Message) -> Message:
        name = "rocmcheck_" + os.path.splitext(request["file"])[0]
        module = sys.modules.get(name) or module_of(name, self.payload_in.decode())
        self.payload_out = json.dumps(getattr(module, request["function"])(**request["keywords"])).encode()
        return {}

    def leaf(self, request: Message) -> Message:
        return self.keep(request, [self.tensors[request["id"]].detach().requires_grad_()])

    def grad(self, request: Message) -> Message:
        gradients = self.torch.autograd.grad(
            [self.tensors[request["id"]]],
            self.named(request["tensors"]),
            self.named(request["upstream"]) or None,
            retain_graph=True,
            allow_unused=True,
        )
        return self.keep(request, list(gradients))

    def named(self, ids: List[int]) -> List[Any]:
        return [self.tensors[number] for number in ids]

    def keep(self, request: Message, tensors: List[Any]) -> Message:
        numbered = dict(enumerate(tensors, request["next_id"]))
        self.tensors.update(numbered)
        return {
            "tensors": [None if tensor is None else describe(number, tensor) for number, tensor in numbered.items()]
        }

    def value(self, literal: Any, inputs: Iterator[Any]) -> Any:
        if isinstance(literal, list):
            return [self.value(item, inputs) for item in literal]
        if isinstance(literal, dict):
            return getattr(self.torch, literal["dtype"]) if "dtype" in literal else self.torch.device(literal["device"])
        return next(inputs) if literal == "$" else literal

    @contextlib.contextmanager
    def attention_backend(self, chosen: str) -> Iterator[None]:
        switches = self.torch._C  # torch.backends.cuda has no switch for the last of them.
        known = [name for name in ATTENTION_BACKENDS if chosen and hasattr(switches, f"_set_sdp_use_{name}")]
        before = {name: getattr(switches, f"_get_{name}_sdp_enabled")() for name in known}
        try:
            for name in known:
                getattr(switches, f"_set_sdp_use_{name}")(name == chosen)
            yield
        finally:
            for name, enabled in before.items():
                getattr(switches, f"_set_sdp_use_{name}")(enabled)

    def answer(self, request: Message, payload: bytearray) -> Message:
        self.payload_in, self.payload_out = payload, b""
        for number in request["free"]:
            self.tensors.pop(number, None)
        try:
            reply: Message = getattr(self, request["do"])(request)
        except Exception as error:
            stack = innermost_frames(error) if request["do"] in ("hello", "load") else []
            return {"error": as_text(f"{type(error).__name__}: {error}"), "stack": stack}
        return reply


def module_of(name: str, source: str) -> Any:
    # Triton and torch.compile look up the source and the module of what they compile.
    linecache.cache[name + ".py"] = (len(source), None, source.splitlines(True), name + ".py")
    module = sys.modules[name] = types.ModuleType(name)
    exec(compile(source, name + ".py", "exec"), vars(module))
    return module


@contextlib.contextmanager
def stack_on_trouble() -> Iterator[None]:
    """Prints where Python stands if it crashes, or is about to be taken for hung."""
    faulthandler.enable()
    faulthandler.dump_traceback_later(float(os.environ["ROCMCHECK_STACK_AFTER"]))
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
        faulthandler.disable()


def innermost_frames(error: Exception) -> List[str]:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith("<")]
    return [as_text(f'File "{frame.filename}", line {frame.lineno} in {frame.name}') for frame in frames[::-1][:3]]


def as_text(words: str) -> str:
    return words.encode(errors="replace").decode()


def target_of(properties: Any) -> Any:
    """CUDA builds put the product's name in the same field."""
    name = getattr(properties, "gcnArchName", "")
    return name if name.startswith("gfx") else None


def describe(number: int, tensor: Any) -> Message:
    return {
        "id": number,
        "dtype": str(tensor.dtype)[len("torch.") :],
        "sizes": tensor.shape,
        "strides": [] if tensor.is_contiguous() else tensor.stride(),
        "requires_grad": tensor.requires_grad,
    }


class Channel:
    """Arrives as standard input, and is moved out of the way of any library that reads there."""

    def __init__(self) -> None:
        self.file = io.FileIO(os.dup(0), "r+")
        with open(os.devnull, "rb") as empty:
            os.dup2(empty.fileno(), 0)

    def receive(self, size: int) -> bytearray:
        data = bytearray(size)
        left = memoryview(data)
        while left:
            received = self.file.readinto(left)
            if not received:
                os._exit(0)  # GPU libraries can hang in their exit handlers.
            left = left[received:]
        return data

    def send(self, data: bytes) -> None:
        left = memoryview(data)
        while left:
            left = left[self.file.write(left) :]


def serve() -> None:
    channel = Channel()
    executor = Executor()
    # Loading starts before the first request. If it fails, that request fails the same way and reports it.
    greeting = executor.answer({"do": "hello", "free": []}, bytearray())
    while True:
        header_size, payload_size = LENGTHS.unpack(channel.receive(LENGTHS.size))
        request, payload = json.loads(channel.receive(header_size)), channel.receive(payload_size)
        header = json.dumps(greeting if request["do"] == "hello" else executor.answer(request, payload)).encode()
        channel.send(LENGTHS.pack(len(header), len(executor.payload_out)) + header)
        channel.send(executor.payload_out)


serve()
