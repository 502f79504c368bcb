"""The torch/__init__.py of a simulated ROCm wheel: it hands over to a real PyTorch that has the stand-in device."""

import contextlib
import ctypes
import importlib
import json
import os
import sys
import types

from . import version

with open(os.path.join(os.path.dirname(__file__), "standin.json")) as file:
    settings = json.load(file)
for name, value in settings["environment"].items():
    os.environ.setdefault(name, value)

device = ctypes.CDLL(settings["library"])  # Before PyTorch, which looks for its CUDA hooks only once.
device.standin_target.restype = ctypes.c_char_p
device.standin_has_fault.restype = ctypes.c_bool
device.standin_total_memory.restype = device.standin_free_memory.restype = ctypes.c_size_t

this_module = sys.modules.pop("torch")
del sys.modules["torch.version"]
sys.path.insert(0, settings["site"])
torch = importlib.import_module("torch")


def properties(index=0):
    index = index_of(index)
    return types.SimpleNamespace(
        name="Stand-in GPU",
        gcnArchName=device.standin_target(index).decode(),
        total_memory=device.standin_total_memory(),
        major=10,
        minor=3,
        multi_processor_count=40,
    )


def index_of(chosen):
    return chosen if isinstance(chosen, int) else torch.device(chosen).index or 0


def exchange_device(index):
    earlier = device.standin_current_device()
    if index >= 0:
        device.standin_set_device(index)
    return earlier


class Graph:
    """Records the operators, and replays them on the same memory."""

    is_capturing = False

    @contextlib.contextmanager
    def capturing(self):
        from torch.utils._python_dispatch import TorchDispatchMode

        calls = self.calls = []

        class Recorder(TorchDispatchMode):
            def __torch_dispatch__(self, function, _types, arguments=(), keywords=None):
                calls.append((function, arguments, keywords or {}, function(*arguments, **keywords or {})))
                return calls[-1][-1]

        Graph.is_capturing = True
        try:
            with Recorder():
                yield
        finally:
            Graph.is_capturing = False

    def replay(self):
        for function, arguments, keywords, kept in [] if device.standin_has_fault(b"idle") else self.calls:
            result = function(*arguments, **keywords)
            for old, new in zip(*map(torch.utils._pytree.tree_leaves, (kept, result))):
                if old.data_ptr() != new.data_ptr():
                    old.copy_(new)


# Dynamo needs each of these to be a Python function of its own.
torch.cuda.is_available = lambda: device.standin_device_count() > 0
torch.cuda.device_count = lambda: device.standin_device_count()
torch.cuda.current_device = lambda: device.standin_current_device()
torch.cuda.set_device = lambda chosen: device.standin_set_device(index_of(chosen))
torch.cuda._exchange_device = exchange_device
torch.cuda._maybe_exchange_device = lambda index: exchange_device(index)
torch.cuda.get_rng_state = lambda *_: torch.get_rng_state()  # Its operators draw from the CPU's generator.
torch.cuda.set_rng_state = lambda *_: None
torch.cuda.is_current_stream_capturing = lambda: Graph.is_capturing
torch.cuda.CUDAGraph = Graph
torch.cuda.graph = lambda graph, **_: graph.capturing()
torch.cuda.Stream.__new__ = lambda kind, *_, **__: object.__new__(kind)
torch.cuda.Stream.__init__ = lambda *_, **__: None
torch.cuda.stream = lambda _: contextlib.nullcontext()
torch.cuda.get_device_properties = properties
torch.cuda.get_arch_list = lambda: settings["targets"]
torch.cuda.mem_get_info = lambda index=0: (device.standin_free_memory(), device.standin_total_memory())
for name in ("_lazy_init", "empty_cache", "synchronize"):
    setattr(torch.cuda, name, lambda *_: None)
torch._C._cuda_getDeviceCount = lambda: device.standin_device_count()
torch._C._cuda_getCurrentRawStream = lambda index: 0
torch.backends.cuda.preferred_blas_library = lambda name: os.putenv("STANDIN_BLAS", name)
torch.version.hip = version.hip
torch.__version__ = version.__version__


def init_gloo_for_rccl(backend=None, *, init=torch.distributed.init_process_group, **options):
    """Also tells the faults who is in the group: each device by its number, after STANDIN_NODE."""
    init("gloo" if backend == "nccl" else backend, **options)
    if "store" in options:
        store, name = options["store"], f"{os.environ.get('STANDIN_NODE', '')}{torch.cuda.current_device()}"
        store.set(f"standin/{options['rank']}", name)
        members = [store.get(f"standin/{rank}").decode() for rank in range(options["world_size"])]
        os.putenv("STANDIN_GROUP", " ".join(members))


# Before PyTorch 2, collectives do not pass through the dispatcher, where the stand-in takes them.
torch.distributed.is_nccl_available = lambda: hasattr(torch, "compile")
torch.distributed.init_process_group = init_gloo_for_rccl
