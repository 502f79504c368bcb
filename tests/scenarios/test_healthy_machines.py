"""A healthy machine gets no failure."""

import pytest

from bed import artifacts
from bed.hardware import NODES

HEALTHY = []


def healthy(build):
    HEALTHY.append(build)


@healthy
def desktop_with_a_wheel_and_no_system_rocm(machine):
    machine.gpu("gfx1100").wheel("gfx1030", "gfx1100", rocm="6.3")


@healthy
def desktop_with_another_rocm_beside_the_wheel(machine):
    machine.gpu("gfx1100").rocm("6.1.2", ["gfx1100"]).wheel("gfx1100", rocm="6.3").env(LD_LIBRARY_PATH="/opt/rocm/lib")


@healthy
def desktop_with_an_integrated_gpu_behind_the_card(machine):
    machine.gpu("gfx1201").gpu("gfx1036").wheel("gfx1201", rocm="7.2")


@healthy
def desktop_with_a_second_card_kept_for_a_guest(machine):
    machine.gpu("gfx1100").card("gfx1030", "vfio-pci").wheel("gfx1100", rocm="6.3")


@healthy
def driver_built_into_the_kernel(machine):
    machine.gpu("gfx1030").wheel("gfx1030").remove("/sys/module/amdgpu/initstate").write(
        "/sys/module/amdgpu/parameters/noretry", -1
    )


@healthy
def unsupported_card_under_its_sound_override(machine):
    machine.gpu("gfx1031").wheel("gfx1030", rocm="6.3").env(HSA_OVERRIDE_GFX_VERSION="10.3.0")


@healthy
def apu(machine):
    machine.kernel("6.18.4").gpu("gfx1151", cwsr_size=19185664).wheel("gfx1151", rocm="7.2")


@healthy
def distribution_rocm_without_pytorch(machine):
    machine.gpu("gfx1030").rocm("5.7.1", ["gfx1030"], folder=machine.root / "usr/lib/x86_64-linux-gnu")


@healthy
def ollama_with_its_own_rocm(machine):
    machine.gpu("gfx1100").rocm("6.3.3", ["gfx1100"], folder="/usr/local/lib/ollama/rocm", on_loader_path=False)


@healthy
def therock_with_split_device_packages(machine):
    machine.gpu("gfx1103").torch("2.13.0+rocm10.0.0", hip="7.15.26333").package("rocm-sdk-core", "10.0.0")
    machine.place(
        machine.torch_lib / "libtorch_hip.so",
        artifacts.split_library(2, "lib/libtorch_hip.so", "../.kpack/torch_@GFXARCH@.kpack"),
    )
    keys = ["lib/libtorch_hip.so#0", "lib/libtorch_hip.so#1"]
    machine.write(machine.site / "torch/.kpack/torch_gfx1103.kpack", artifacts.kpack_archive("gfx1103", keys))


@healthy
def generic_code_only(machine):
    machine.gpu("gfx1103").wheel("gfx11-generic", rocblas=["gfx1103"], rocm="7.2")


@healthy
def container_given_one_of_two_gpus(machine):
    machine.gpu("gfx90a").gpu("gfx90a").container().wheel("gfx90a").remove("/dev/dri/renderD128")


@healthy
def pod_whose_cgroup_denies_the_other_gpu(machine):
    machine.gpu("gfx942").gpu("gfx942").container("kubernetes").wheel("gfx942", rocm="6.3").script("deny-node", 1)


@healthy
def slurm_job_with_one_gpu(machine):
    machine.gpu("gfx90a").gpu("gfx90a").wheel("gfx90a").env(SLURM_JOB_ID=7, ROCR_VISIBLE_DEVICES=1)


@healthy
def wsl2_with_librocdxg(machine):
    machine.wsl().rocm("7.2.1", ["gfx1100"]).wheel("gfx1100", rocm="7.2").env(HSA_ENABLE_DXG_DETECTION=1)
    machine.write(machine.torch_lib / "libhsa-runtime64.so", artifacts.library().read_bytes() + b"librocdxg.so")
    machine.place("/opt/rocm-7.2.1/lib/librocdxg.so.1", artifacts.library())


@healthy
def eight_gpus(machine):
    for _ in range(8):
        machine.gpu("gfx942")
    machine.wheel("gfx942", rocm="7.2").gpu_library(machine.torch_lib / "librccl.so", ["gfx942"])


@healthy
def sixty_three_partitions(machine):
    for node in range(63):
        machine.gpu("gfx942", location_id=(3 + node // 8) << 8 | node % 8)
    for card in range(8, 63):
        machine.remove(f"/sys/bus/pci/devices/0000:{3 + card:02x}:00.0")
    machine.wheel("gfx942", rocm="7.2")


@healthy
def unknown_future_target_and_release(machine):
    machine.gpu("gfx1399").wheel("gfx1201", rocm="12.0", rocblas=["gfx1201"])
    # No compiler knows the target, so its code is made by relabelling: a new name, and a machine value to match.
    for path in [*machine.torch_lib.glob("lib[tr]o[rc][cb]*.so"), *machine.torch_lib.glob("rocblas/library/*")]:
        content = (
            path.read_bytes()
            .replace(b"gfx1201", b"gfx1399")
            .replace(b"\x4e\0\0\0\x40\0\x38\0", b"\xf0\0\0\0\x40\0\x38\0")
        )
        machine.remove(path).write(path.with_name(path.name.replace("gfx1201", "gfx1399")), content)


@healthy
def old_kernel_that_reports_no_memory_banks(machine):
    machine.gpu("gfx906", gfx_target_version=0).wheel("gfx906").remove(f"{NODES}/1/mem_banks")


@pytest.mark.parametrize("build", HEALTHY, ids=lambda build: build.__name__)
def test_a_healthy_machine_gets_no_failure(machine, build):
    build(machine)
    report = machine.passive().is_healthy()
    assert (report["environment"]["set"], report["environment"]["unset"]) == ({}, [])
    assert {entry["state"] for entry in report["coverage"]} <= {"native", "generic"}
    assert report["coverage"] or "wsl" in build.__name__


def test_a_desktop_gets_no_datacentre_advice(machine):
    machine.gpu("gfx1100").wheel("gfx1100", rocm="6.3").write(machine.device() + "/iommu_group/type", "DMA-FQ")
    assert machine.write(machine.device() + "/mem_info_vis_vram_total", 256 << 20).passive()["verdict"] == "pass"
