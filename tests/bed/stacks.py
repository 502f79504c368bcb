"""Where the build and the test bed's real software lie."""

import dataclasses
import os
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
BUILD = PROJECT / "build/dev"
BINARY = Path(os.environ.get("ROCMCHECK_BINARY", BUILD / "rocmcheck"))
SIMULATED_KERNEL = BUILD / "tests/bed/libsimulated_kernel.so"
TEST_BED = PROJECT / "build/test-bed"
DEBIAN_ROCM = TEST_BED / "rocm-debian/usr"


@dataclasses.dataclass(frozen=True)
class Stack:
    """A ROCm and a PyTorch that are used together."""

    name: str
    rocm: str
    torch: str
    library_folders: tuple
    python: Path
    site: Path
    standin: Path
    libtorch_executor: Path

    @property
    def is_installed(self):
        return self.standin.exists()


OLD = Stack(
    name="debian",
    rocm="5.2",
    torch="1.13.0",
    library_folders=(DEBIAN_ROCM / "lib/x86_64-linux-gnu", DEBIAN_ROCM / "lib"),
    python=Path("/usr/bin/python3"),
    site=Path("/usr/lib/python3/dist-packages"),
    standin=BUILD / "tests/bed/libstandin_libtorch.so",
    libtorch_executor=BUILD / "rocmcheck-libtorch",
)
NEW = Stack(
    name="conda",
    rocm="6.3",
    torch="2.14.1",
    library_folders=(TEST_BED / "rocm-conda/lib", TEST_BED / "smi-conda/lib"),
    python=TEST_BED / "torch-conda/bin/python",
    site=next(TEST_BED.glob("torch-conda/lib/python3.??/site-packages"), TEST_BED),
    standin=BUILD / "tests/bed/libstandin_libtorch_conda.so",
    libtorch_executor=BUILD / "tests/bed/libtorch_conda_executor",
)
