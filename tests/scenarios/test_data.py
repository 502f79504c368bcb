"""Real data sets: reading them, and fetching them."""

import functools
import gzip
import http.server
import pickle
import shutil
import struct
import threading
from pathlib import Path

import numpy
import pytest

FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")
IMAGES = "train-images-idx3-ubyte"


def write_mnist(folder, count=128):
    folder.mkdir(parents=True, exist_ok=True)
    for split in ("train", "t10k"):
        (folder / f"{split}-images-idx3-ubyte").write_bytes(
            struct.pack(">4I", 0x803, count, 28, 28) + bytes(count * 784)
        )
        (folder / f"{split}-labels-idx1-ubyte").write_bytes(
            struct.pack(">2I", 0x801, count) + bytes(i % 10 for i in range(count))
        )
    return folder


def train(machine, model, folder, *arguments):
    return (
        machine.check("--cpu-only", "--only", f"workload.{model}", "--data", folder, *arguments)
        .is_healthy()
        .workload(model)
    )


def assert_refused(machine, folder, *causes):
    process = machine.run("--cpu-only", "--data", folder)
    assert (process.returncode, process.stdout) == (2, "") and all(cause in process.stderr for cause in causes), (
        process.stderr
    )


def test_real_mnist_passes_90_percent(machine, data):
    workload = train(machine, "mnist", data / "mnist")
    assert workload["data"] == "mnist" and workload["on_cpu"]["accuracy"] > 0.9


def test_epochs_go_through_torchvisions_folder(machine, tmp_path):
    write_mnist(tmp_path / "FashionMNIST/raw")
    workload = train(machine, "mnist", tmp_path, "--epochs", 3)
    assert (workload["data"], len(workload["on_cpu"]["loss"])) == ("fashion-mnist", 3 * 128 // 64)


def test_pickled_and_binary_cifar_train_alike(machine, tmp_path):
    random = numpy.random.default_rng(0)
    images, labels = random.integers(0, 256, (64, 3072), dtype=numpy.uint8), random.integers(0, 10, 64).tolist()
    for folder in ("binary", "cifar-10-batches-py"):
        (tmp_path / folder).mkdir()
    for name, protocol in (("data_batch_1", 2), ("test_batch", 4)):
        (tmp_path / f"binary/{name}.bin").write_bytes(
            b"".join(bytes([label]) + image.tobytes() for label, image in zip(labels, images))
        )
        batch = {b"batch_label": b"1 of 5", b"labels": labels, b"data": images, b"filenames": [b"a.png"] * 64}
        (tmp_path / f"cifar-10-batches-py/{name}").write_bytes(pickle.dumps(batch, protocol))
    binary, pickled = (train(machine, "cifar", folder, "--epochs", 1) for folder in (tmp_path / "binary", tmp_path))
    assert pickled["data"] == "cifar10" and pickled["on_cpu"]["loss"] == binary["on_cpu"]["loss"]


def test_a_pickles_code_is_not_run(machine, tmp_path):
    for name in ("data_batch_1", "test_batch"):
        (tmp_path / name).write_bytes(b"\x80\x02cos\nmkdir\nU\x03ran\x85R.")
    assert_refused(machine, tmp_path, "data_batch_1", "not a CIFAR-10 batch")
    assert not (machine.home / "ran").exists()


@pytest.mark.parametrize(
    "name, damage, cause",
    [
        (IMAGES, lambda content: content[:-5], "truncated"),
        (IMAGES, lambda content: gzip.compress(content)[:-20], IMAGES),
        (IMAGES, lambda content: b"<html>Not found</html>", "not an IDX file"),
        (IMAGES, lambda content: content[:11] + b"\x20" + content[12:], "28 by 28"),
        ("t10k-labels-idx1-ubyte", lambda content: content[:-1] + b"\x2a", "label 42"),
        ("t10k-labels-idx1-ubyte", lambda content: struct.pack(">2I", 0x801, 1) + b"\0", "1 label"),
    ],
)
def test_a_damaged_file_is_named(machine, tmp_path, name, damage, cause):
    path = write_mnist(tmp_path / "data") / name
    path.write_bytes(damage(path.read_bytes()))
    assert_refused(machine, path.parent, name, cause)


def test_a_missing_file_or_folder_is_named(machine, tmp_path):
    assert_refused(machine, tmp_path / "absent", "absent")
    assert_refused(machine, machine.home, "neither MNIST")
    (write_mnist(tmp_path / "data") / IMAGES).unlink()
    assert_refused(machine, tmp_path / "data", IMAGES)
    (tmp_path / "data_batch_1.bin").write_bytes(bytes(3000))
    assert_refused(machine, tmp_path, "data_batch_1.bin", "truncated")


@pytest.fixture
def mirror(tmp_path):
    folder = shutil.copytree(FASHION_MNIST, tmp_path / "mirror")
    with http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_fetch_downloads_once_into_the_cache(machine, mirror):
    folder, url = mirror
    fetched = machine.env(PATH="/usr/bin").run("fetch", "fashion-mnist", "--mirror", url)
    cache = machine.home / ".cache/rocmcheck/fashion-mnist"
    assert (fetched.returncode, fetched.stdout) == (0, f"{cache}\n")
    assert (cache / IMAGES).read_bytes() == gzip.decompress((folder / f"{IMAGES}.gz").read_bytes())
    shutil.rmtree(folder)
    assert machine.run("fetch", "fashion-mnist", "--mirror", url).returncode == 0


@pytest.mark.parametrize("name, cause", [("mnist", "SHA-256"), ("cifar10", "curl failed")])
def test_a_failed_fetch_leaves_nothing_behind(machine, mirror, name, cause):
    process = machine.env(PATH="/usr/bin").run("fetch", name, "--mirror", mirror[1])
    assert process.returncode == 2 and cause in process.stderr
    assert list((machine.home / ".cache/rocmcheck").iterdir()) == []
