"""Public bug reports about drivers, permissions, containers and WSL. Each test is named after its record."""

import errno

from bed import artifacts
from bed.hardware import RENDER_GROUP


def working(machine, target="gfx1100"):
    return machine.gpu(target).wheel(target, rocm="6.3")


def driverless(machine, target="gfx1100"):
    return machine.card(target).wheel(target, rocm="6.4")


def test_driver_01_nomodeset(machine):
    driverless(machine, "gfx90a").cmdline("quiet", "nomodeset").passive().fails_only(
        "driver.bound", "nomodeset", "sudo update-grub"
    )
    machine.distribution("rhel").passive().fails_only(
        "driver.bound", fix="grubby --update-kernel=ALL --remove-args=nomodeset"
    )


def test_driver_03_secure_boot_with_no_key_enrolled(machine):
    driverless(machine).secure_boot().dkms("6.7.0", built_for="6.8.0-49-generic")
    machine.passive().fails_only(
        "driver.bound", "Secure Boot probably refuses", "mokutil --import /var/lib/shim-signed"
    )


def test_driver_04_key_was_rejected(machine):
    driverless(machine).distribution("debian").secure_boot().dkms("6.10.5", built_for="6.8.0-49-generic")
    machine.log("modprobe: could not insert 'amdgpu': Key was rejected by service")
    machine.passive().fails_only("driver.bound", "Key was rejected", "mokutil --import /var/lib/dkms/mok.pub")


def test_driver_05_a_kernel_update_broke_the_dkms_build(machine):
    driverless(machine).dkms("6.8.5", built_for="6.8.0-41-generic")
    machine.write(
        "/var/lib/dkms/amdgpu/6.8.5/build/make.log",
        "CC amdgpu_dm.o\namdgpu_dm_helpers.c:563: error: too many arguments",
    )
    machine.passive().fails_only("driver.bound", "make.log:2: amdgpu_dm_helpers.c", "Boot the previous kernel")


def test_driver_06_dkms_is_older_than_the_kernel(machine):
    driverless(machine, "gfx1201").kernel("6.14.0-061400-generic").dkms("6.12.12")
    machine.write("/etc/modprobe.d/blacklist-amdgpu.conf", "blacklist amdgpu")
    machine.passive().fails_only("driver.bound", "no module under /lib/modules/6.14.0", "newer amdgpu-dkms")


def test_driver_07_firmware_is_missing(machine):
    driverless(machine, "gfx1101").amdgpu().distribution("rhel")
    machine.log(
        "amdgpu 0000:03:00.0: Direct firmware load for amdgpu/psp_13_0_10_sos.bin failed with error -2",
        "amdgpu: Fatal error during GPU init",
    )
    machine.passive().fails_only("driver.bound", "psp_13_0_10_sos.bin", "dnf install --best linux-firmware")


def test_driver_08_an_unbound_integrated_gpu_spoils_kfd(machine):
    working(machine, "gfx1201").card("gfx1036").refuses("/dev/kfd", errno.EINVAL)
    report = machine.passive()
    report.fails_only("access.kfd", "groups will not help", "unbinding")
    assert report.finding("driver.bound")["status"] == "warn"


def test_driver_09_a_gpu_came_back_from_a_virtual_machine(machine):
    working(machine).write("/run/systemd/container", "lxc").refuses("/dev/kfd", errno.EINVAL)
    machine.passive().fails_only("access.kfd", "Invalid argument", "reboot the host")


def test_a_blacklist_line_is_named(machine):
    driverless(machine).write("/etc/modprobe.d/blacklist-amdgpu.conf", "# Left by the installer\nblacklist amdgpu")
    machine.passive().fails_only("driver.bound", "blacklist-amdgpu.conf:2", "update-initramfs")


def test_the_only_gpu_is_held_by_vfio(machine):
    machine.card("gfx1100", "vfio-pci").cmdline("vfio-pci.ids=1002:744c").passive().fails_only(
        "driver.bound", "vfio-pci", "Remove vfio-pci.ids"
    )


def test_a_kernel_that_is_too_old_for_compute(machine):
    machine.card("gfx1201", "amdgpu").amdgpu().log("kfd kfd: amdgpu: GC IP 0c0001 not supported in kfd")
    machine.passive().fails_only("driver.bound", "too old", "newer kernel")


def test_one_card_of_two_that_did_not_start_blocks_nothing(machine):
    report = (
        working(machine, "gfx90a")
        .card("gfx90a")
        .log("amdgpu 0000:04:00.0: amdgpu: Fatal error during GPU init")
        .passive()
    )
    report.fails_only("driver.bound", "0000:04:00.0")
    assert report.finding("access.kfd")["status"] == "pass"


def test_a_driver_package_outside_the_tested_window(machine):
    working(machine).write("/sys/module/amdgpu/version", "6.2.4")
    machine.write(
        "/var/lib/dpkg/status",
        "Package: amdgpu-dkms\nStatus: install ok installed\nVersion: 1:6.2.4.50700-1652687.22.04\n",
    )
    machine.passive().warns("driver.version", "driver 5.7.0", "Update amdgpu-dkms")


def test_permissions_01_dropped_from_the_video_group(machine):
    working(machine, "gfx908").user(groups=(), listed_in=()).refuses("/dev/kfd", errno.EACCES, gid=44).refuses(
        "/dev/dri/renderD128", errno.EACCES
    )
    finding = machine.passive().fails_only("access.kfd", "group 44 (video)", 'sudo usermod -aG video,render "$USER"')
    assert finding["fix"]["needs"] == ["root", "login"]


def test_permissions_02_the_session_is_older_than_the_group(machine):
    finding = (
        working(machine)
        .user(groups=())
        .refuses("/dev/kfd", errno.EACCES)
        .passive()
        .fails_only("access.kfd", "session began before", "Log out")
    )
    assert "usermod" not in finding.fix


def test_permissions_03_ollama_in_a_container_without_the_group(machine):
    machine.gpu("gfx1100").rocm("6.0.2", ["gfx1100"], folder="/usr/local/lib/ollama/rocm", on_loader_path=False)
    machine.container().user(groups=()).refuses("/dev/kfd", errno.EACCES)
    machine.passive().fails_only("access.kfd", "Permission denied", f"--group-add {RENDER_GROUP}")


def test_one_denied_render_node_loses_every_gpu(machine):
    working(machine).gpu("gfx1100").user(groups=(), listed_in=()).refuses("/dev/dri/renderD129", errno.EACCES)
    machine.passive().fails_only("access.render", "renderD129", "usermod -aG render")


def test_sudo_is_warned_about(machine):
    working(machine).user(uid=0).env(SUDO_USER="alice").passive().warns("access.sudo", "root's", "without sudo")


def test_independent_causes_are_all_reported(machine):
    machine.gpu("gfx1032").wheel("gfx1030").user(groups=()).refuses("/dev/kfd", errno.EACCES).env(HIP_VISIBLE_DEVICES=3)
    assert machine.passive().failures == ["access.kfd", "override.needed", "visibility.filter"]


def test_container_02_the_image_lacks_the_hosts_render_group(machine):
    working(machine).container().user(groups=(44,)).refuses("/dev/kfd", errno.EACCES, gid=109)
    machine.passive().fails_only("access.kfd", "group 109", "--group-add 109 to docker run")


def test_container_03_an_unprivileged_pod(machine):
    working(machine).container("kubernetes").user(uid=65534, groups=()).refuses("/dev/kfd", errno.EACCES, gid=106)
    machine.passive().fails_only("access.kfd", "group 106", "supplementalGroups: [106]")


def test_container_04_rootless_podman_loses_the_groups(machine):
    working(machine).container("podman", rootless=True).user(uid=0, groups=()).refuses(
        "/dev/kfd", errno.EACCES, gid=65534
    )
    machine.passive().fails_only("access.kfd", "65534", "--runtime crun --group-add keep-groups")


def test_container_05_rootless_docker_maps_no_device_group(machine):
    working(machine).container(rootless=True).user(uid=0, groups=()).refuses("/dev/kfd", errno.EACCES, gid=65534)
    machine.passive().fails_only("access.kfd", "nogroup", "/etc/subgid")


def test_container_07_selinux_denies_the_device(machine):
    working(machine).container("podman").refuses("/dev/kfd", errno.EACCES, mode=0o666).write(
        "/sys/fs/selinux/enforce", 1
    )
    machine.write("/proc/self/attr/current", "system_u:system_r:container_t:s0:c1,c2")
    machine.passive().fails_only("access.kfd", "container_t", "setsebool -P container_use_devices=1")


def test_container_08_the_default_shared_memory(machine):
    working(machine).container(shm="65536k").passive().warns("container.shm", "64 MiB", "--shm-size")


def test_container_09_docker_desktop(machine):
    working(machine).write(machine.home / ".docker/config.json", '{"auths": {}, "currentContext": "desktop-linux"}')
    machine.passive().warns("container.engine", "desktop-linux", "docker context use default")


def test_each_engine_is_told_how_to_pass_the_devices(machine):
    working(machine).remove("/dev/kfd").remove("/dev/dri")
    for engine, advice in [
        ("docker", "--device /dev/kfd --device /dev/dri to docker run"),
        ("podman", "to podman run"),
        ("apptainer", "--bind /dev/kfd,/dev/dri"),
        ("kubernetes", "amd.com/gpu"),
    ]:
        machine.container(engine).passive().fails_only("access.kfd", "not given /dev/kfd", advice)


def test_a_device_mounted_as_a_volume_is_forbidden_by_the_cgroup(machine):
    working(machine).container().refuses("/dev/kfd", errno.EPERM).passive().fails_only(
        "access.kfd", "cgroup", "A volume is not enough"
    )


def test_a_slurm_job_that_asked_for_no_gpu(machine):
    working(machine).script("deny-node", 1).env(SLURM_JOB_ID=7).passive().fails_only(
        "access.render", "cgroup", "--gres=gpu:1"
    )


def test_wsl_windows_01_a_container_under_wsl_was_not_given_dxg(machine):
    report = machine.wsl().container().remove("/dev/dxg").wheel("gfx1100", rocm="6.2").passive()
    report.fails_only("wsl.device", "/dev/dxg", "--device /dev/dxg")
    assert "amdgpu" not in report.problems()


def test_wsl_windows_02_the_wheel_brings_the_native_runtime(machine):
    machine.wsl().rocm("6.4.0", ["gfx1100"]).wheel("gfx1100", rocm="6.4")
    machine.write("/opt/rocm-6.4.0/lib/libhsa-runtime64.so.1", artifacts.library().read_bytes() + b"libdxcore.so")
    machine.passive().fails_only(
        "wsl.runtime", "native Linux", 'cp --backup /opt/rocm-6.4.0/lib/libhsa-runtime64.so.1 "$HOME"/venv'
    )


def wsl_with_rocdxg(machine, version):
    # The real runtime over the simulated kernel lists the GPU, as WSL's would through /dev/dxg.
    runtime = machine.torch_lib / "libhsa-runtime64.so"
    machine.wsl().write(runtime, runtime.read_bytes() + b"librocdxg.so").place(
        machine.torch_lib / f"librocdxg.so.{version}", artifacts.library()
    )
    return machine.link(machine.torch_lib / "librocdxg.so.1", machine.torch_lib / f"librocdxg.so.{version}")


def test_wsl_windows_03_an_old_librocdxg_maps_no_video_memory(new_machine):
    wsl_with_rocdxg(new_machine.gpu("gfx1151").wheel("gfx1151", rocm="7.2"), "1.1.0").env(HSA_ENABLE_DXG_DETECTION=1)
    report = new_machine.runtime()
    report.warns("wsl.known_bugs", "librocdxg 1.1.0", "1.1.2")
    assert (report["gpus"][0]["target"], report.finding("runtime.kernel")["status"]) == ("gfx1151", "pass")


def test_librocdxg_must_be_switched_on_before_rocm_7_13(machine):
    wsl_with_rocdxg(machine.wheel("gfx1100", rocm="7.2"), "1.2.0")
    machine.passive().fails_only("wsl.runtime", "not set", "export HSA_ENABLE_DXG_DETECTION=1")
