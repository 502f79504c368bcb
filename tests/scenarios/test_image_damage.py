"""A damaged or hostile image gets exit 2 or a finding that names the cause, and never a pass."""

import gzip
import subprocess
import tarfile

import pytest

from bed import artifacts
from bed.images import SITE, RootFolder, digest_of, layer
from bed.machine import Report


@pytest.fixture
def good(tmp_path):
    return RootFolder(tmp_path / "root").pytorch("gfx942").layer()


def assert_refused(machine, source, cause):
    process = machine.run("image", source, "--target", "gfx942")
    assert (process.returncode, process.stdout) == (2, "") and cause in process.stderr, process.stderr


def zstd(content):
    return subprocess.check_output(["zstd", "--stdout"], input=content)


def in_members(compress):
    return lambda content: b"".join(compress(content[at : at + 30001]) for at in range(0, len(content), 30001))


@pytest.mark.parametrize("pack", [bytes, in_members(gzip.compress), in_members(zstd)], ids=["plain", "gzip", "zstd"])
def test_a_layer_is_read_whole_and_refused_when_cut(machine, layout, good, pack):
    assert machine.run("image", layout.image(good, pack=pack), "--target", "gfx942").returncode == 0
    blob = layout.path_of(layout.layers[0])
    whole = blob.read_bytes()
    for length in (0, 5, len(whole) // 2, len(whole) - 1):
        blob.write_bytes(whole[:length])
        assert_refused(machine, layout.folder, f"layer 1 (blobs/sha256/{blob.name})")


def test_a_blob_with_the_wrong_digest(machine, layout, good):
    layout.image(good)
    layout.path_of(layout.layers[0]).write_bytes(gzip.compress(good, compresslevel=1))
    assert_refused(machine, layout.folder, "its digest is")
    layout.path_of(layout.config).write_text("{}")
    assert_refused(machine, layout.folder, f"{layout.config['digest'][7:]}: its digest is")


def test_a_layer_that_the_configuration_does_not_describe(machine, layout, good):
    assert_refused(
        machine,
        layout.image(good, pack=lambda _: gzip.compress(layer(("other", b"")))),
        f"the configuration says {digest_of(good)}",
    )


def test_a_missing_blob_in_a_folder_and_in_a_stream(machine, layout, good, tmp_path):
    layout.image(good)
    layout.path_of(layout.layers[0]).unlink()
    artifacts.run("tar", "-czf", tmp_path / "image.tgz", "-C", layout.folder, ".")
    for source in (layout.folder, tmp_path / "image.tgz"):
        assert_refused(machine, source, "this blob is missing")


@pytest.mark.parametrize(
    "entries, cause",
    [
        ([("../../etc/passwd", b"x")], "leads out of the image"),
        ([("a", (tarfile.LNKTYPE, "../etc/passwd"))], "leads out of the image"),
        ([("a", (tarfile.LNKTYPE, "absent"))], "hard link to /absent"),
        ([("a", (tarfile.SYMTYPE, "b")), ("b", (tarfile.SYMTYPE, "a")), ("a/file", b"")], "loop of links"),
        ([("a/" * 300 + "file", b"")], "folders deep"),
    ],
)
def test_a_hostile_entry(machine, layout, good, entries, cause):
    assert_refused(machine, layout.image(good, layer(*entries)), cause)


def test_a_library_that_is_a_link_to_itself_is_a_finding(machine, layout, good):
    image = layout.image(good, layer((f"{SITE}/torch/lib/librocblas.so", (tarfile.SYMTYPE, "librocblas.so"))))
    Report(machine.run("image", image, "--target", "gfx942", "--format", "json")).fails_only(
        "rocm.libraries", "librocblas.so"
    )


def test_a_decompression_bomb(machine, layout):
    header = tarfile.TarInfo("zeros")
    header.size = 1 << 40
    assert_refused(machine, layout.image(header.tobuf() + bytes(1 << 20)), "decompression bomb")


def test_what_is_no_image(machine):
    machine.write(machine.home / "notes.txt", "no image " * 100).write(
        machine.home / "files.tar", layer(("readme", b""))
    )
    assert_refused(machine, "notes.txt", "not a whole tar archive")
    assert_refused(machine, "files.tar", "neither index.json nor manifest.json")
    assert_refused(machine, "rocm/pytorch:latest", "docker://rocm/pytorch:latest")
    assert_refused(machine, "-", "standard input")
