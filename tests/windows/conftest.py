import os

import pytest

from bed.stacks import NEW
from bed.windows.machine import EXE, PYTHON, Windows


@pytest.fixture
def new_windows(tmp_path):
    """Makes the machine, for a user of that name."""
    if not (EXE.exists() and PYTHON.exists() and NEW.is_installed):
        assert "CI" not in os.environ, "CI must test rocmcheck.exe"
        pytest.skip("rocmcheck.exe is tested on Debian 12 for x86-64, with micromamba")
    made = []

    def make(user="alice"):
        made.append(Windows(tmp_path, user))
        return made[-1]

    yield make
    for machine in made:
        machine.exits.close()


@pytest.fixture
def windows(new_windows):
    return new_windows()
