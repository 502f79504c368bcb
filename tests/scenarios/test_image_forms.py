"""Valid images that are written in unusual ways, and files that are taken for images."""

import json
import struct
import subprocess

import pytest

from bed import artifacts
from bed.images import INDEX, MANIFEST, layer

AMD64 = {"os": "linux", "architecture": "amd64"}


@pytest.fixture
def good(root):
    return root.pytorch("gfx942").layer()


def refusal(machine, source):
    process = machine.run("image", source, "--target", "gfx942")
    assert process.returncode == 2
    return process.stderr


def test_the_build_for_any_processor_goes_before_amd64_v3(gate, layout, good):
    newer = layout.manifest([layer(("empty", b""))]) | {"platform": AMD64 | {"variant": "v3"}}
    image = layout.index(
        latest=layout.blob(INDEX, {"manifests": [newer, layout.manifest([good]) | {"platform": AMD64}]})
    )
    gate(image, "gfx942").is_healthy()
    gate(image, "gfx942", "--platform", "linux/amd64/v3").fails_only("image.rocm")


def test_attachments_and_unknown_media_types_are_passed_over(gate, layout, good):
    empty = layout.blob("application/vnd.oci.empty.v1+json", {})
    sbom = layout.blob(MANIFEST, {"config": empty, "layers": [layout.blob("application/spdx+json", {"a": 1})]})
    unknown = layout.blob("application/xml", b"<a/>")
    gate(layout.index(latest=layout.manifest([good]), sbom=sbom, other=unknown), "gfx942").is_healthy()


def test_null_stands_for_what_is_absent(gate, layout, good):
    layout.manifest([good], User=None, Cmd=None, Entrypoint=None)
    config = json.loads(layout.path_of(layout.config).read_text()) | {
        "variant": None,
        "history": [{"created_by": None}],
    }
    manifest = {"config": layout.blob("", config), "layers": layout.layers, "manifests": None, "annotations": None}
    gate(layout.index(latest=layout.blob(MANIFEST, manifest) | {"platform": None}), "gfx942").is_healthy()


def test_dockers_own_list_has_what_its_index_omits(gate, machine, layout, good):
    def listed(tag):
        names = [f"blobs/sha256/{blob['digest'][7:]}" for blob in (layout.config, *layout.layers)]
        return {"Config": names[0], "Layers": names[1:], "RepoTags": [f"app:{tag}"]}

    layout.image(layer(("empty", b"")))
    images = [listed("latest")]
    layout.manifest([good])
    (layout.folder / "manifest.json").write_text(json.dumps([*images, listed("rocm")]))
    assert "it holds 2 images" in refusal(machine, layout.folder)
    gate(f"{layout.folder}:rocm", "gfx942").is_healthy()
    (layout.folder / "index.json").write_text('{"schemaVersion": 2, "manifests": null}')
    gate(f"{layout.folder}:rocm", "gfx942").is_healthy()


def test_a_last_file_without_its_padding_and_a_path_with_dots(gate, layout, good):
    gate(layout.image(good, layer(("a/../note", b"12345"))[:517]), "gfx942").is_healthy()


def test_zstd_that_starts_with_a_skippable_frame(gate, layout, good):
    def pack(content):
        return struct.pack("<II", 0x184D2A53, 2) + b"hi" + subprocess.check_output(["zstd", "-c"], input=content)

    gate(layout.image(good, pack=pack), "gfx942").is_healthy()


def test_a_sparse_lastlog(gate, layout, good, tmp_path):
    with open(tmp_path / "lastlog", "wb") as log:
        log.seek(290 << 30)
        log.write(b"x")
    sparse = subprocess.check_output(["tar", "--sparse", "--format=posix", "-cC", tmp_path, "lastlog"])
    gate(layout.image(good, sparse), "gfx942").is_healthy()


def test_an_image_for_another_processor_is_said_to_be(gate, machine, layout, good):
    gate(layout.image(good, architecture="x86_64"), "gfx942").is_healthy()
    assert "built for linux/arm64, not linux/amd64" in refusal(machine, layout.image(good, architecture="arm64"))


def test_a_sif_file_and_an_exported_container_get_their_hints(machine, root, good, tmp_path):
    (tmp_path / "app.sif").write_bytes(b"#!/usr/bin/env run-singularity\n\0SIF_MAGIC\0".ljust(4096, b"\0"))
    assert "apptainer build --sandbox" in refusal(machine, tmp_path / "app.sif")
    artifacts.run("tar", "-cf", tmp_path / "export.tar", "-C", root.root, ".")
    assert "docker save" in refusal(machine, tmp_path / "export.tar")
