"""What the gate says of an image's contents."""

import os
import random
import subprocess
import tarfile

import pytest

from bed import artifacts
from bed.images import INDEX, PATH, SITE, layer
from bed.stacks import BUILD, PROJECT

OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"


def test_a_missing_target_fails_with_its_layer(gate, root, layout):
    image = layout.image(root.pytorch("gfx942", "gfx1100", rocblas=["gfx942"]).layer(), steps=["RUN pip install torch"])
    gate(image, "MI300X").is_healthy()
    assert (
        gate(image, "gfx942,Radeon RX 7900 XTX").fails_only(
            "kernels.rocblas", "came with layer 1 of 1 (RUN pip install torch)"
        )["gpu"]
        == 1
    )


def test_a_target_that_needs_an_override_fails_and_names_it(gate, root, layout):
    image = layout.image(root.pytorch("gfx942", "gfx1030").layer())
    gate(image, "gfx942,gfx1032").fails_only("override.needed", "gfx1032", f"-e {OVERRIDE}=10.3.0")
    assert gate(image, "rx 6650 xt")["environment"]["set"] == {OVERRIDE: "10.3.0"}


@pytest.mark.parametrize(
    "assignment, target, check, cause",
    [
        (f"{OVERRIDE}=gfx1030", "gfx1030", "override.value", "malformed"),
        (f"{OVERRIDE}=10.3.0", "gfx1032,gfx942", "override.value", "harmful"),
        ("HIP_VISIBLE_DEVICES=", "gfx942", "visibility.filter", "hides every GPU"),
    ],
)
def test_a_baked_in_variable_is_judged_for_each_target(gate, root, layout, assignment, target, check, cause):
    image = layout.image(
        root.pytorch("gfx942", "gfx1030").layer(), env=[PATH, assignment], steps=["COPY . /", f"ENV {assignment}"]
    )
    assert f"Set by ENV {assignment}" in gate(image, target).fails_only(check, cause, "out of the image's ENV").text


def test_a_baked_in_override_that_suits_passes(gate, root, layout):
    gate(
        layout.image(root.pytorch("gfx1030").layer(), env=[PATH, f"{OVERRIDE}=10.3.0"]), "gfx1031,gfx1032"
    ).is_healthy()


def test_an_extension_without_the_target_fails(gate, root, layout):
    root.pytorch("gfx942", "gfx1100").package("vllm", "2.7.4").gpu_library(root.site / "vllm/_C.abi3.so", ["gfx942"])
    gate(layout.image(root.layer()), "gfx1100").fails_only("kernels.extensions", "vllm")


def test_a_library_that_a_later_layer_deleted(gate, root, layout):
    slimming = layer((f"{SITE}/torch/lib/.wh.libhsa-runtime64.so", b""))
    image = layout.image(root.pytorch("gfx942").layer(), slimming, steps=["COPY . /", "RUN rm libhsa*"])
    gate(image, "gfx942").fails_only("rocm.libraries", "deleted in layer 2 of 2 (RUN rm libhsa*)")


def test_mixed_rocm_versions_fail(gate, root, layout):
    root.pytorch("gfx942").rocm("6.1.2", ["gfx942"]).gpu_library(
        root.torch_lib / "libtorch_hip.so", ["gfx942"], needs=("libamdhip64.so", "librocblas.so.4")
    )
    gate(layout.image(root.layer()), "gfx942").fails_only("rocm.versions", "ROCm 6.1.2")


def test_a_pytorch_off_the_path_is_still_judged(gate, root, layout):
    image = layout.image(root.pytorch("gfx942").layer(), env=["PATH=/usr/bin"])
    gate(image, "gfx942").warns("image.python", SITE, "ENV PATH=/opt/venv/bin")
    gate(image, "gfx1100").fails_only("kernels.torch")
    assert gate(image, "gfx942", "--python", "/opt/venv/bin/python3")["verdict"] == "pass"


def test_a_root_folder_is_judged_like_its_image(gate, root, layout):
    image = layout.image(root.pytorch("gfx942").layer(), env=[])
    assert gate(root.root, "gfx942")["coverage"] == gate(image, "gfx942")["coverage"] != []


def test_an_image_without_rocm_fails(gate, layout):
    gate(layout.image(layer(("etc/os-release", b"ID=alpine"))), "gfx942").fails_only("image.rocm", "no ROCm")


def test_an_image_without_pytorch_is_judged_on_what_it_has(gate, root, layout):
    root.rocm("6.4.1", ["gfx942", "gfx1100"]).gpu_library(
        "/app/libggml-hip.so", ["gfx1100"], needs=("libamdhip64.so.6",)
    )
    image = layout.image(root.layer())
    assert gate(image, "gfx1100")["verdict"] == "pass"
    gate(image, "gfx942").fails_only("kernels.programs", "/app/libggml-hip.so")


def test_split_device_packages_are_followed(gate, root, layout):
    root.pytorch("gfx942", "gfx1100", rocm="7.14").place(
        root.torch_lib / "libtorch_hip.so", artifacts.split_library(1, "torch", "../.kpack/t_@GFXARCH@.kpack")
    )
    image = layout.image(
        root.layer(), layer((f"{SITE}/torch/.kpack/t_gfx942.kpack", artifacts.kpack_archive("gfx942", ["torch#0"])))
    )
    gate(image, "gfx942").is_healthy()
    gate(image, "gfx1100").fails_only("kernels.torch")


def test_a_library_too_large_to_hold_is_read_in_passing(gate, machine, root, layout, tmp_path):
    # Its GPU code and its dynamic segment lie far from both ends.
    (tmp_path / "bulk.s").write_text(
        ".section .rodata\n.fill 30000000,1,1\n.data\n.fill 30000000,1,1\n.section .note.GNU-stack"
    )
    library = artifacts.library(
        ("gfx942", "gfx1100"),
        ("gfx942", "gfx1030"),
        link=(str(tmp_path / "bulk.s"), "-Wl,--no-as-needed", "-lm"),
        rpath=None,
    )
    report = gate(
        layout.image(root.pytorch("gfx942", "gfx1100").place(root.torch_lib / "libtorch_hip.so", library).layer()),
        "gfx942,gfx1100",
    )
    assert [entry["state"] for entry in report["coverage"] if entry["component"] == "torch"] == ["native", "partial"]
    report.fails_only("rocm.libraries", "needs libm.so.6")
    library.unlink()
    library.with_name("done").unlink()


def test_without_a_target_it_lists_what_is_supported_and_what_each_costs(gate, machine, root, layout):
    image = layout.image(root.pytorch("gfx942", "gfx1030", "gfx906", rocblas=["gfx942", "gfx1030"]).layer())
    report = gate(image).is_healthy()
    assert [gpu["target"] for gpu in report["gpus"]] == [
        "gfx942",
        "gfx1030",
    ] and "10.3.0, also gfx1031" in report.finding("image.targets").text
    assert report["target_bytes"]["gfx942"] > report["target_bytes"]["gfx906"] > 0
    for name in ("terminal", "html", "markdown", "sarif"):
        assert "GPU code by target" in machine.run("image", image, "--format", name).stdout


def test_targets_come_from_a_machines_report_or_a_policy(gate, machine, root, layout):
    image = layout.image(root.pytorch("gfx942").layer())
    machine.gpu("gfx1100").gpu("gfx1036").wheel("gfx1100", rocm="6.3").passive("-o", "host.json")
    assert [gpu["target"] for gpu in gate(image, None, "--for", "host.json")["gpus"]] == ["gfx1100"]
    gate(image, None, "--config", PROJECT / "configs/examples/image-gate.toml").fails_only("kernels.torch", "gfx1100")


@pytest.mark.parametrize(
    "target, cause",
    [
        ("", "empty"),
        ("gfx942,", "empty"),
        ("gfx924", "Did you mean"),
        ("gfx9420", "gfx942"),
        ("Instict MI300X", "MI300X"),
    ],
)
def test_a_misspelt_target_is_refused(machine, target, cause):
    process = machine.run("image", "/", "--target", target)
    assert process.returncode == 2 and cause in process.stderr


def test_an_index_gives_the_platform_and_hides_attestations(gate, machine, root, layout):
    entries = [
        layout.manifest([b"not a layer"]) | {"platform": {"os": "unknown", "architecture": "unknown"}},
        layout.manifest([layer(("empty", b""))], architecture="arm64")
        | {"platform": {"os": "linux", "architecture": "arm64"}},
        layout.manifest([root.pytorch("gfx942").layer()]) | {"platform": {"os": "linux", "architecture": "amd64"}},
    ]
    image = layout.index(latest=layout.blob(INDEX, {"schemaVersion": 2, "manifests": entries}))
    gate(image, "gfx942").is_healthy()
    gate(image, "gfx942", "--platform", "linux/arm64").fails_only("image.rocm")
    assert "linux/arm64, linux/amd64" in machine.run("image", image, "--platform", "linux/s390x").stderr


def random_layer(chance, files):
    """`files` holds the regular files that hard links may still point at."""
    entries, touched = [], []
    for _ in range(chance.randint(1, 6)):
        parts = chance.choices("abc", k=chance.randint(1, 3))
        path, folder = "/".join(parts), "/".join(parts[:-1])
        if any(f"{path}/".startswith(f"{other}/") or f"{other}/".startswith(f"{path}/") for other in touched):
            continue
        touched.append(path)
        kind = chance.choice(["file", "file", "folder", "link", "hard", "whiteout", "opaque"])
        files -= {file for file in files if f"{path}/".startswith(f"{file}/") or file.startswith(f"{path}/")}
        entries += [("/".join(parts[:depth]), None) for depth in range(1, len(parts))]
        if kind == "file" or (kind == "hard" and not files):
            entries.append((path, bytes(chance.randint(0, 99))))
            files.add(path)
        entries += {
            "folder": [(path, None)],
            "link": [(path, (tarfile.SYMTYPE, chance.choice(["/a", "../b", "c", "/etc/passwd"])))],
            "hard": [(path, (tarfile.LNKTYPE, min(files)))] if files and path not in files else [],
            "whiteout": [(f"{folder}/.wh.{parts[-1]}", b"")],
            "opaque": chance.sample([(f"{path}/new", b"1"), (f"{path}/.wh..wh..opq", b"")], 2),
        }.get(kind, [])
        if kind == "opaque":
            entries.insert(-2, (path, None))
    return layer(*entries)


@pytest.mark.parametrize("seed", range(40))
def test_the_merged_tree_equals_umocis(layout, tmp_path, seed):
    chance, files = random.Random(seed), set()
    merged_usr = layer(
        ("usr/lib", None),
        ("lib", (tarfile.SYMTYPE, chance.choice(["usr/lib", "/usr/lib", "../../usr/lib"]))),
        ("lib/through", b"12"),
    )
    image = layout.image(
        merged_usr,
        *[random_layer(chance, files) for _ in range(5)],
        layer(("lib/later", b"123"), ("lib/.wh.through", b"")),
    )
    artifacts.run(
        "umoci", "unpack", *(["--rootless"] if os.geteuid() else []), "--image", f"{image}:latest", tmp_path / "bundle"
    )
    spellings = [
        "-type",
        "l",
        "-printf",
        "/%P link %l\\n",
        "-o",
        "-type",
        "d",
        "-printf",
        "/%P folder\\n",
        "-o",
        "-printf",
        "/%P file %s %m\\n",
    ]
    expected = artifacts.run("find", tmp_path / "bundle/rootfs", "-mindepth", "1", *spellings)
    assert sorted(subprocess.check_output([BUILD / "tests/bed/list_image", image], text=True).splitlines()) == sorted(
        expected.splitlines()
    )


@pytest.mark.parametrize(
    "name, target",
    [
        ("RX 6800M", "gfx1031"),
        ("RX 6700S", "gfx1032"),
        ("MI300", "gfx942"),
        ("Ryzen AI Max+ 395", "gfx1151"),
        ("8700G", "gfx1103"),
    ],
)
def test_products_are_known_by_their_usual_names(gate, root, layout, name, target):
    assert gate(layout.image(root.pytorch("gfx942").layer()), name)["gpus"][0]["target"] == target


def test_another_chip_is_never_suggested_as_a_spelling(machine):
    assert "Did you mean" not in machine.run("image", "/", "--target", "RX 6950M").stderr


@pytest.mark.parametrize("listed", ["gfx90a;gfx942", "gfx90a gfx942", "gfx90a, MI300X"])
def test_targets_are_listed_as_build_systems_list_them(gate, root, layout, listed):
    assert [gpu["target"] for gpu in gate(layout.image(root.layer()), listed)["gpus"]] == ["gfx90a", "gfx942"]


def test_a_capture_serves_where_a_report_does(gate, machine, root, layout):
    machine.gpu("gfx1100").wheel("gfx1100", rocm="6.3").run("capture", "--level", "passive", "-o", "capture.json")
    gate(layout.image(root.pytorch("gfx942").layer()), None, "--for", "capture.json").fails_only("kernels.torch")
    assert "gfx1100" in machine.run("render", "capture.json", "--format", "markdown").stdout
