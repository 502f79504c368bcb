"""The inputs that each fuzz target starts from: real files, made by the test bed."""

import gzip
import json
import os
import pickle
import struct
import tarfile

import numpy

from bed import artifacts, images, nodes
from bed.machine import Machine
from bed.stacks import PROJECT
from bed.windows import dlls

TARGETS = ("gfx1030", "gfx90a:xnack-")


def packed(files):
    return b"".join(b"\n==> %s\n%s" % (name.encode(), content) for name, content in files.items())


def packed_machine(machine):
    files = {}
    for path in sorted(machine.root.rglob("*")):
        name = str(path.relative_to(machine.root))
        if path.is_symlink():
            files[f"{name} -> {os.readlink(path).removeprefix(str(machine.root))}"] = b""
        elif path.is_file():
            files[name] = path.read_bytes()
    return packed(files)


def sysfs(folder):
    variables = b"HSA_OVERRIDE_GFX_VERSION=10.3.0\0ROCR_VISIBLE_DEVICES=0,GPU-1\0HIP_VISIBLE_DEVICES=0\0HOME=/root\0"
    machines = [
        Machine(folder / "desktop").gpu("gfx1032", atomics=False).log("amdgpu 0000:03:00.0: ring gfx timeout"),
        Machine(folder / "laptop").gpu("gfx90c").gpu("gfx1100").container().cmdline("amd_iommu=on"),
        Machine(folder / "no-driver").card("gfx1030").secure_boot().dkms("6.8.5").cmdline("nomodeset"),
    ]
    return [packed_machine(machine.write("/proc/self/environ", variables)) for machine in machines]


def elf(_folder):
    provider = artifacts.versioned_library("libprovider.so", "V_1")
    user = artifacts.versioned_library("libuser.so", "V_1", provider)
    files = [provider, user, artifacts.library(TARGETS, needs=("libm.so.6",)), artifacts.code_object("gfx1030")]
    return [file.read_bytes() for file in files]


def pe(_folder):
    linked = dlls.dll(imports=(("other.dll", "present"),), exports=("absent", "last"), version="1.2.3.4")
    return [artifacts.windows_library(("gfx1100",)).read_bytes(), linked.read_bytes()]


def bundles(_folder):
    only_device = ("--offload-device-only",)
    kinds = (only_device, (*only_device, "--offload-compress"))
    return [artifacts.hip_object(TARGETS, flags=flags).read_bytes() for flags in kinds]


def kpack(_folder):
    archive = {"k/t_gfx90a.kpack": artifacts.kpack_archive("gfx90a", ["torch#0", "torch#1"])}
    library = artifacts.split_library(2, "torch", "../k/t_@GFXARCH@.kpack").read_bytes()
    return [packed(archive), packed({"lib/libtorch_hip.so": library} | archive)]


def datasets(_folder):
    batch = {b"labels": [3], b"data": numpy.zeros((1, 3072), dtype=numpy.uint8)}
    pickles = [pickle.dumps(batch, protocol) for protocol in (2, 3, 4, 5)]
    idx = [struct.pack(">4I", 0x803, 1, 28, 28) + bytes(784), struct.pack(">2I", 0x801, 2) + b"\1\2"]
    return [*pickles, *idx, bytes(3073)]


def shortened(value):
    """Long lists make each run slow, and reach no more code."""
    if isinstance(value, dict):
        return {key: shortened(item) for key, item in value.items()}
    if isinstance(value, list):
        notable = [item for item in value[2:] if '"wrong_values"' in json.dumps(item)]
        return [shortened(item) for item in value[:2] + notable[:1]]
    return value


def captures(folder):
    machine = Machine(folder / "machine")
    documents = [
        gzip.decompress(path.read_bytes())
        for path in sorted(PROJECT.glob("src/cli/demos/*.json.gz"))
        if path.stat().st_size < 30_000
    ]
    documents += [gzip.decompress(path.read_bytes()) for path in sorted(PROJECT.glob("tests/released/*/cure.*.gz"))]
    documents.append(machine.run("demo", "apu", "--format", "json").stdout)
    image = images.Layout(folder / "layout").image(images.RootFolder(folder / "root").pytorch("gfx942").layer())
    documents.append(machine.run("image", image, "--target", "gfx1100", "--format", "json").stdout)
    return [json.dumps(shortened(json.loads(document))).encode() for document in documents]


def manifests(folder):
    layout = images.Layout(folder / "layout")
    manifest = layout.manifest([images.layer()], steps=("ENV A=1", "RUN true"))
    platform = {"platform": {"os": "linux", "architecture": "amd64"}}
    layout.index(latest=layout.blob(images.INDEX, {"manifests": [manifest | platform]}))
    files = [path for path in layout.folder.rglob("*") if path.is_file() and path.read_bytes().startswith(b"{")]
    oci = {str(path.relative_to(layout.folder)): json.loads(path.read_bytes()) for path in sorted(files)}
    classic = {
        "manifest.json": [{"Config": "c.json", "RepoTags": ["app:1"], "Layers": ["1/layer.tar"]}],
        "c.json": json.loads(layout.path_of(layout.config).read_bytes()),
    }
    return [json.dumps(documents).encode() for documents in (oci, classic)]


def layers(_folder):
    tree = images.layer(
        ("opt", None),
        ("opt/.wh..wh..opq", b""),
        ("opt/.wh.old", b""),
        ("etc/ld.so.conf", b"include /etc/ld.so.conf.d/*\n/opt"),
        ("link", (tarfile.SYMTYPE, "opt/../opt")),
        ("link/hard", (tarfile.LNKTYPE, "etc/ld.so.conf")),
    )
    wheel = images.layer(
        (f"{images.SITE}/torch/version.py", b"__version__ = '2.7.1+rocm6.3'\nhip = '6.3.42134'"),
        (f"{images.SITE}/torch/lib/libtorch_hip.so", artifacts.library(("gfx942",)).read_bytes()),
    )
    return [tree, gzip.compress(tree, mtime=0), wheel]


def protocol(_folder):
    tensor = {"id": 1, "dtype": "float16", "sizes": [2, 2], "strides": [1, 2], "requires_grad": False}
    gpu = {"name": "GPU", "isa": "gfx90a:xnack-", "pci": "0000:03:00.0", "memory_bytes": 1}
    replies = [
        ({"tensors": [tensor]}, bytes(8)),
        ({"gpus": [gpu], "targets": ["gfx90a"], "version": "2.14"}, b""),
        ({"results": [{"name": "sum", "total": 1}], "mishap": {"kind": "hang"}, "error": "no"}, b""),
    ]
    headers = [(json.dumps(header).encode(), payload) for header, payload in replies]
    return [struct.pack("<QQ", len(header), len(payload)) + header + payload for header, payload in headers]


def loader_cache(folder):
    machine = Machine(folder / "machine").rocm("6.3.3", ["gfx1030"])
    return [machine.path("/etc/ld.so.cache").read_bytes()]


def pastes(_folder):
    machine = "Name: gfx1030\nChip ID: 29711(0x740f)\ntorch 2.7.1+rocm6.3\nexport HSA_OVERRIDE_GFX_VERSION=10.3.0\n"
    messages = (PROJECT / "tests/catalog/error_messages.txt").read_text().splitlines()
    return [f"{machine}\x1b[31m│ {message} │".encode() for message in messages[::8]]


def node_files(_folder):
    tagged = struct.pack("<HBBiQ2H", 20, 1, 9, 1, 2 << 20 | 31 << 10 | 2, 1, 0)
    return [nodes.metrics_1_7()[:300], tagged, b"gpu[01-03,7],r[1-2]n[1-2]"]


def start_scripts(_folder):
    script = b"""#!/bin/sh
set -a; . /env.sh; A="${B:-~/x}"; export HSA_XNACK=$A PATH=/v/bin:$PATH
if [ -e "$(a)" ]; then unset HSA_XNACK; fi; cat <<END > x
END
cd /v && conda activate /v || . bin/activate
sh -c 'uv run -m x' && exec env -u A gosu app:0 "$@"
"""
    files = {"start": script, "env.sh": b"B=1", "etc/passwd": b"app:x:1:1::/h:", "v/pyvenv.cfg": b""}
    return [packed(files | {f"v/bin/{name}": b"" for name in ("python", "sh", "env", "gosu")})]


def layer_cache(folder):
    content = images.layer(("opt", None), ("lib.so", artifacts.library(("gfx942",)).read_bytes()))
    Machine(folder / "machine").run(
        "image", images.Layout(folder / "layout").image(content), "--cache", folder / "cache"
    )
    return [entry.read_bytes()[64:] for entry in (folder / "cache").iterdir()]


def journal(_folder):
    return [path.read_bytes() for path in PROJECT.glob("tests/fixes/journal-format-*/*.json")]


MAKERS = (sysfs, elf, pe, bundles, kpack, datasets, captures, manifests, layers, protocol, loader_cache, pastes)
SEEDS = {make.__name__: make for make in (*MAKERS, node_files, start_scripts, layer_cache, journal)}
