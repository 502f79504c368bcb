import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("bed", "fixing")

from bed.installers import serving_indexes  # noqa: E402
from bed.machine import Machine  # noqa: E402
from bed.stacks import NEW, OLD  # noqa: E402

# PyTorch on the CPU spends a fifth of its time on fresh pages. With these, malloc keeps its memory.
TUNABLES = {"hugetlb": 1, "mmap_threshold": 32 << 20, "trim_threshold": 1 << 30, "top_pad": 16 << 20}
FEWER_PAGE_FAULTS = ":".join(f"glibc.malloc.{name}={value}" for name, value in TUNABLES.items())


def machine_with(stack, folder):
    if stack.why_unavailable:
        pytest.skip(f"ROCm {stack.rocm} is not there: {stack.why_unavailable}")
    if not stack.is_installed:
        assert "CI" not in os.environ, "CI must have every stack"
        pytest.skip(f"ROCm {stack.rocm} and PyTorch {stack.torch} are not installed; they need micromamba")
    return Machine(folder / "machine", stack).env(GLIBC_TUNABLES=FEWER_PAGE_FAULTS)


@pytest.fixture
def machine(request, tmp_path):
    """On ROCm 5.2, unless the test names others with `on_stacks`."""
    return machine_with(getattr(request, "param", OLD), tmp_path)


@pytest.fixture
def new_machine(tmp_path):
    return machine_with(NEW, tmp_path)


@pytest.fixture(params=[OLD, NEW], ids=lambda stack: f"rocm{stack.rocm}")
def each_machine(request, tmp_path):
    return machine_with(request.param, tmp_path)


@pytest.fixture
def indexes(tmp_path):
    with serving_indexes(tmp_path) as address:
        yield address


@pytest.fixture
def data():
    if "ROCMCHECK_TEST_DATA" not in os.environ:
        pytest.skip("ROCMCHECK_TEST_DATA is not set")
    return Path(os.environ["ROCMCHECK_TEST_DATA"]).resolve()
