import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("bed")

from bed.machine import Machine  # noqa: E402
from bed.stacks import NEW, OLD  # noqa: E402


def machine_with(stack, folder):
    if not stack.is_installed:
        assert "CI" not in os.environ, "CI must have both stacks"
        pytest.skip(f"ROCm {stack.rocm} and PyTorch {stack.torch} are not installed; they need micromamba")
    return Machine(folder / "machine", stack)


@pytest.fixture
def machine(tmp_path):
    return machine_with(OLD, tmp_path)


@pytest.fixture
def new_machine(tmp_path):
    return machine_with(NEW, tmp_path)


@pytest.fixture(params=[OLD, NEW], ids=lambda stack: f"rocm{stack.rocm}")
def each_machine(request, tmp_path):
    return machine_with(request.param, tmp_path)


@pytest.fixture
def data():
    if "ROCMCHECK_TEST_DATA" not in os.environ:
        pytest.skip("ROCMCHECK_TEST_DATA is not set")
    return Path(os.environ["ROCMCHECK_TEST_DATA"]).resolve()
