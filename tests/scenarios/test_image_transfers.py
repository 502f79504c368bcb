"""Real skopeo against a registry that fails, and the cache that spares it."""

import os
import shutil

import pytest

from bed import artifacts
from bed.images import SITE, layer
from bed.registry import serving
from user import finish, statuses


@pytest.fixture
def base(root):
    return root.pytorch("gfx942").layer()


@pytest.fixture
def registry(machine, layout, base):
    layout.image(base)
    machine.env(PATH="/usr/bin")
    with serving(layout) as server:
        yield server


@pytest.mark.parametrize("fault", ["drop", "stall", 503, 429])
def test_a_passing_fault_is_retried(gate, registry, fault):
    registry.faults = [fault]
    gate(registry.reference, "gfx942", "--timeout", "5" if fault == "stall" else "60").is_healthy()
    assert len(registry.downloads) == 2


@pytest.mark.parametrize("fault, message", [("drop", "unexpected EOF"), ("stall", "nothing arrived"), (503, "503")])
def test_a_lasting_fault_ends_with_skopeos_message(machine, registry, fault, message):
    registry.faults = [fault] * 100
    process = machine.run("image", registry.reference, "--timeout", "2" if fault == "stall" else "60")
    last = process.stderr.splitlines()[-1]
    assert process.returncode == 2 and message in last and "tried 3 times" in last and not machine.processes()


def test_a_layer_that_occurs_twice_is_downloaded_once(gate, layout, registry, base):
    layout.image(base, base, pack=bytes)
    gate(registry.reference, "gfx942").is_healthy()
    assert len(registry.downloads) == 1


def test_a_cached_base_is_not_downloaded_and_the_verdict_is_the_same(gate, layout, registry, base, tmp_path):
    cache = ("--cache", tmp_path / "new/cache")
    layout.image(base, pack=bytes)
    gate(registry.reference, "gfx942", *cache).is_healthy()
    layout.image(base, layer((f"{SITE}/torch/lib/.wh.librocblas.so", b"")), pack=bytes)
    registry.downloads.clear()
    cached = gate(registry.reference, "gfx942,gfx1100", *cache)
    assert registry.downloads == [layout.layers[1]["digest"]]
    fresh = gate(registry.reference, "gfx942,gfx1100")
    assert cached.failures and cached["findings"] == fresh["findings"]
    assert cached["facts"]["inspection"] == fresh["facts"]["inspection"]


def test_a_damaged_or_foreign_entry_is_rebuilt(gate, machine, layout, base, tmp_path):
    cache = tmp_path / "cache"
    image = layout.image(base)
    expected = statuses(gate(image, "gfx942", "--cache", cache))
    (entry,) = cache.iterdir()
    whole = entry.read_bytes()
    gate(type(layout)(tmp_path / "other").image(layer(("empty", b""))), "gfx942", "--cache", tmp_path / "others")
    (foreign,) = (tmp_path / "others").iterdir()
    for content in (b"", whole[:-1], whole.replace(b"gfx942", b"gfx90a"), foreign.read_bytes()):
        entry.write_bytes(content)
        assert statuses(gate(image, "gfx942", "--cache", cache)) == expected and entry.read_bytes() == whole

    machine.binary = shutil.copy(machine.binary, tmp_path / "another-build")
    with open(machine.binary, "ab") as program:
        program.write(b"\0")
    gate(image, "gfx942", "--cache", cache)
    assert len(list(cache.iterdir())) == 2


def test_a_layer_with_the_wrong_digest_is_not_kept(machine, layout, base, tmp_path):
    image = layout.image(base)
    layout.path_of(layout.layers[0]).write_bytes(base)
    assert machine.run("image", image, "--cache", tmp_path / "cache").returncode == 2
    assert not list((tmp_path / "cache").iterdir())


def test_runs_share_the_folder_and_it_stays_bounded(machine, layout, base, tmp_path):
    cache = tmp_path / "cache"
    cache.mkdir()
    for name in ("old.rocmcheck-layer", "not-ours"):
        with open(cache / name, "wb") as file:
            file.truncate(1 << 30)
        os.utime(cache / name, (0, 0))
    image = layout.image(base)
    runs = [machine.start(machine.binary, "image", image, "--target", "gfx942", "--cache", cache) for _ in range(4)]
    assert [(one.returncode, one.stderr) for one in map(finish, runs)] == [(0, "")] * 4
    assert sorted(len(path.name) for path in cache.iterdir()) == [len("not-ours"), 80]


def test_a_streamed_archive_uses_the_cache_too(gate, layout, base, tmp_path):
    gate(layout.image(base), "gfx942", "--cache", tmp_path / "cache")
    layout.path_of(layout.layers[0]).write_bytes(b"never read")
    artifacts.run("tar", "-czf", tmp_path / "image.tgz", "-C", layout.folder, ".")
    gate(tmp_path / "image.tgz", "gfx942", "--cache", tmp_path / "cache").is_healthy()
