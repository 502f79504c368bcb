"""What tests of real servers and real root folders share."""

import contextlib
import os
import socket
import subprocess
import time

import pytest


def require_namespaces():
    if os.geteuid() != 0 or subprocess.run(["unshare", "--mount", "--net", "true"]).returncode != 0:
        pytest.skip("this needs root, and namespaces of its own")


def require_file(path):
    """For what only micromamba can bring."""
    if not path.exists():
        assert "CI" not in os.environ, f"CI must have {path}"
        pytest.skip(f"{path.name} is not there; it needs micromamba")
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.1)
    return result


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()
