"""What the tests of the image gate share."""

import pytest

from bed.images import Layout, RootFolder
from bed.machine import Report


@pytest.fixture
def root(tmp_path):
    return RootFolder(tmp_path / "root")


@pytest.fixture
def layout(tmp_path):
    return Layout(tmp_path / "layout")


@pytest.fixture
def gate(machine):
    return lambda source, target=None, *more: Report(
        machine.run("image", source, "--format", "json", *(["--target", target] if target else []), *more)
    )
