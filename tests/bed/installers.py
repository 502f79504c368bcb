"""Real installers, and a loopback index of dummy packages for them."""

import contextlib
import functools
import http.server
import os
import shutil
import threading
import zipfile

from bed import artifacts
from bed.services import require_file
from bed.stacks import TEST_BED

TOOLS = TEST_BED / "installers/bin"
PYTHON = TOOLS / "python3.12"
AMDS_INDEX = "https://stable.repo.amd.com/rocm/whl-next/"
ROCM_TORCH = "2.14.0+rocm10.2.0"


def add_wheel(index, name, version, *requires, files=None, extra=""):
    stem = f"{name.replace('-', '_')}-{version}"
    fields = [
        "Metadata-Version: 2.1",
        f"Name: {name}",
        f"Version: {version}",
        *[f"Provides-Extra: {extra}"] * bool(extra),
    ]
    content = (files or {}) | {
        f"{stem}.dist-info/METADATA": "\n".join([*fields, *(f"Requires-Dist: {one}" for one in requires)]),
        f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
    }
    if name == "app":
        content[f"{stem}.dist-info/entry_points.txt"] = "[console_scripts]\napp = app:main"
    content[f"{stem}.dist-info/RECORD"] = "".join(f"{path},,\n" for path in [*content, f"{stem}.dist-info/RECORD"])
    (index / name).mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(index / name / f"{stem}-py3-none-any.whl", "w") as wheel:
        for path, data in content.items():
            wheel.writestr(path, data)


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(folder):
    handler = functools.partial(QuietHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@contextlib.contextmanager
def serving_indexes(folder):
    """PyPI, with a newer CUDA build, and an index that is shaped like AMD's, with an old copy of a common package."""
    pypi, rocm = folder / "web/pypi", folder / "web/rocm"
    for version in ("2.14.0", "2.15.0"):
        add_wheel(pypi, "torch", version, files={"torch/version.py": f"__version__ = '{version}+cu130'\ncuda = '13.0'"})
    add_wheel(pypi, "app", "1.0", "torch", "common>=2", files={"app.py": "def main(): pass"})
    add_wheel(pypi, "common", "2.0")
    shutil.copytree(TOOLS.parent / "lib/python3.12/ensurepip/_bundled", pypi / "pip")
    add_wheel(rocm, "common", "1.0")
    files = {"torch/version.py": f"__version__ = '{ROCM_TORCH}'\nhip = '7.17.1'", "torch/__init__.py": ""}
    device = "amd-torch-device-gfx1031; extra == 'device-gfx1031'"
    add_wheel(rocm, "torch", ROCM_TORCH, device, files=files, extra="device-gfx1031")
    code = {"torch/lib/libtorch_hip.so": artifacts.library(("gfx1031",)).read_bytes()}
    add_wheel(rocm, "amd-torch-device-gfx1031", ROCM_TORCH, files=code)
    with serving(folder / "web") as address:
        yield address


class Shell:
    def __init__(self, machine, indexes):
        pypi = f"{indexes}/pypi/"
        self.machine, self.indexes = machine, indexes
        self.variables = {
            "HOME": str(machine.home),
            "PATH": f"{require_file(TOOLS)}:/usr/bin:/usr/local/bin",
            "PYPI": pypi,
            "PYTHON": str(PYTHON),
            "PIP_INDEX_URL": pypi,
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "UV_DEFAULT_INDEX": pypi,
            "UV_PYTHON_DOWNLOADS": "never",
            "PIPX_DEFAULT_BACKEND": "pip",
            "POETRY_KEYRING_ENABLED": "false",
        } | {name: value for name, value in os.environ.items() if name.startswith("SSL_")}

    def share_with_machine(self):
        """Gives the machine these variables and installers, but no python3, which would be its main application."""
        for name in ("uv", "poetry", "pixi", "pipx", PYTHON.name):
            self.machine.link_outside(f"/bin/{name}", TOOLS / name)
        for name in ("bash", "env"):
            self.machine.link_outside(f"/bin/{name}", shutil.which(name))
        return self.machine.env(**self.variables | {"PATH": self.machine.environment["PATH"]})

    def run(self, *commands):
        script = "\n".join(commands).replace(AMDS_INDEX, f"{self.indexes}/rocm/")
        return artifacts.run("sh", "-ec", script, env=self.variables, cwd=self.machine.home, input="")


PROJECT = r"""mkdir app; cd app
printf '[project]\nname="mine"\nversion="1"\nrequires-python="==3.12.*"\n' >pyproject.toml"""
