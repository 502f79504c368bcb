"""The image gate's part of speed.py."""

import hashlib
import subprocess
import tarfile
from pathlib import Path

from bed.images import MANIFEST, Layout
from bed.stacks import BINARY, TEST_BED
from timing import alternating_medians, peak_mib, ratio_row, row


def sha256_of(path: Path) -> str:
    with open(path, "rb") as file:
        return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()


def image_of(tar: Path, compressor: str) -> tuple[Path, Path]:
    """Gives the layout and its one layer."""
    layout = Layout(tar.with_suffix(f".{compressor}"))
    packed = tar.with_suffix(".packed")
    with open(packed, "wb") as output:
        subprocess.run([compressor, "-c", "-3", tar], stdout=output, check=True)
    layer = {"digest": sha256_of(packed), "size": packed.stat().st_size}
    packed = packed.rename(layout.path_of(layer))
    config = layout.blob("", {"os": "linux", "architecture": "amd64", "rootfs": {"diff_ids": [sha256_of(tar)]}})
    return layout.index(latest=layout.blob(MANIFEST, {"config": config, "layers": [layer]})), packed


def many_files(path: Path, count: int) -> Path:
    with open(path, "wb") as tar:
        for i in range(count):
            name = f"opt/venv/lib/python3.12/site-packages/package{i // 1000}/part{i // 50}/module_{i}.py"
            tar.write(tarfile.TarInfo(name).tobuf(tarfile.USTAR_FORMAT))
        tar.write(bytes(1024))
    return path


def measure_layer(what: str, tar: Path) -> None:
    for compressor, reader in (("gzip", "igzip"), ("zstd", "zstd")):
        image, layer = image_of(tar, compressor)
        ours, theirs = alternating_medians([BINARY, "image", image], [reader, "-dc", layer], runs=5)
        ratio_row(f"`image`, {what} in a {compressor} layer", ours, f"`{reader} -dc`", theirs, "1.15")
    row("The same, memory", f"{peak_mib(BINARY, 'image', image):.0f} MiB", "", "", "256 MiB")
    (cached,) = alternating_medians([BINARY, "image", image, "--cache", tar.with_suffix(".cache")], runs=5)
    ratio_row("The same, cached", cached, "the first run", ours, "0.05")


def measure(folder: Path, library: Path) -> None:
    subprocess.run(["tar", "-cf", folder / "rocsparse.tar", "-C", library.parent, library.name], check=True)
    measure_layer("rocSPARSE", folder / "rocsparse.tar")
    subprocess.run(["tar", "-cf", folder / "rocm.tar", "-C", TEST_BED / "rocm-experimental-blas", "."], check=True)
    measure_layer("ROCm 7.2", folder / "rocm.tar")

    tenth, whole = (image_of(many_files(folder / f"{count}.tar", count), "zstd")[0] for count in (100_000, 1_000_000))
    large, small = alternating_medians([BINARY, "image", whole], [BINARY, "image", tenth], runs=9)
    ratio_row("`image`, a million files", large, "100,000 files", small, "10")
    row("The same, memory", f"{peak_mib(BINARY, 'image', whole):.0f} MiB", "", "", "512 MiB")
