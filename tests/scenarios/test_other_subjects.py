"""Captures, file trees, running services and demos."""

import errno
import json
import os

import pytest

from bed.hardware import RENDER_GROUP
from bed.machine import Machine

OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"


def test_a_capture_gives_the_same_findings_on_another_machine(machine, tmp_path):
    machine.gpu("gfx1032", atomics=False).gpu("gfx1032").wheel("gfx1030").kernel_runs("nothing").refuses(
        "/dev/dri/renderD130", errno.EACCES
    )
    machine.env(ROCR_VISIBLE_DEVICES="GPU-5EC2E7AB00").log("amdgpu: GPU reset begin!")
    capture = tmp_path / "capture.json"
    assert machine.run("capture", "--level", "runtime", "-o", capture).returncode == 0
    here, there = machine.runtime(), Machine(tmp_path / "elsewhere").check("--from", capture)
    assert here.failures == ["override.needed", "runtime.kernel"]
    for key in ("findings", "gpus", "environment", "coverage", "verdict"):
        assert there[key] == here[key]
    assert there["subject"]["kind"] == "capture"


def test_a_report_serves_as_a_capture_with_its_measurements(machine, tmp_path):
    here = (
        machine.standin_only()
        .faults("nan:addmm")
        .check("--torch-device", "cuda:0", "--only", "workload.linear", "-o", tmp_path / "report.json")
    )
    there = machine.check("--from", tmp_path / "report.json", "--only", "workload.linear")
    assert (there["findings"], there["workloads"]) == (here["findings"], here["workloads"]) and there.status == 1


def test_a_capture_keeps_only_the_matching_lines(machine, tmp_path):
    machine.gpu("gfx1032").wheel("gfx1030").env(**{OVERRIDE: "10.3.0"}).cmdline("rd.luks.key=hunter2", "iommu=pt")
    machine.write(machine.home / ".bashrc", f"export API=hunter2\nexport {OVERRIDE}=10.3.0 OTHER=hunter2").log(
        "wlan0: joined hunter2", "amdgpu: GPU reset begin!"
    )
    machine.run("capture", "--level", "passive", "-o", tmp_path / "capture.json")
    capture = (tmp_path / "capture.json").read_text()
    assert "hunter2" not in capture and all(kept in capture for kept in (".bashrc", "iommu=pt", "GPU reset begin"))


@pytest.mark.parametrize(
    "content, cause",
    [
        ("", "broken.json"),
        ('{"a": 1}', "not a capture"),
        ('{"capture_version": 9, "facts": {}}', "Update rocmcheck"),
        ('{"capture_version": 1, "facts": {"gpus": 3}}', "gpus"),
    ],
)
def test_a_bad_capture_is_refused(machine, content, cause):
    process = machine.write("/broken.json", content).run("--from", machine.path("/broken.json"))
    assert (process.returncode, process.stdout) == (2, "") and cause in process.stderr


def test_a_tree_is_diagnosed_without_running_anything(machine, tmp_path):
    machine.gpu("gfx1032").rocm("6.3.3", ["gfx1030"]).write(
        "/usr/bin/python3", f"#!/bin/sh\necho > {tmp_path}/ran"
    ).path("/usr/bin/python3").chmod(0o755)
    machine.path("/dev/kfd").chmod(0o666)
    machine.path("/dev/dri/renderD128").chmod(0o666)
    report = Machine(tmp_path / "elsewhere").check("--root", machine.root)
    report.fails_only("override.needed", "gfx1032")
    assert (report["subject"]["kind"], report["run"]["level"]) == ("root", "passive") and not (
        tmp_path / "ran"
    ).exists()


@pytest.mark.parametrize("target", ["{outside}", "../../../../../../../../..{outside}"])
def test_links_stay_inside_the_tree(machine, tmp_path, target):
    outside = tmp_path / "os-release"
    outside.write_text('PRETTY_NAME="Outside"')
    machine.remove("/etc/os-release").path("/etc/os-release").symlink_to(target.format(outside=outside))
    assert "Outside" not in Machine(tmp_path / "elsewhere").check("--root", machine.root).output


def ollama_service(machine, groups):
    machine.gpu("gfx1032").rocm("6.3.3", ["gfx1030"], folder="/usr/local/lib/ollama/rocm", on_loader_path=False).user(
        997, groups, pid=4242
    )
    machine.script("own", "/dev/kfd", 0, RENDER_GROUP, 0o660).script(
        "own", "/dev/dri/renderD128", 0, RENDER_GROUP, 0o660
    )
    machine.write("/proc/4242/environ", b"HOME=/usr/share/ollama\0").write(
        "/proc/4242/cmdline", b"/usr/local/bin/ollama\0serve\0"
    )
    return machine.write("/proc/4242/cgroup", "0::/system.slice/ollama.service")


def test_a_service_is_judged_by_its_own_environment(machine):
    ollama_service(machine, [RENDER_GROUP]).env(**{OVERRIDE: "10.3.0"})
    finding = machine.passive("--pid", 4242).fails_only("override.needed", fix=f'Environment="{OVERRIDE}=10.3.0"')
    assert "sudo systemctl restart ollama.service" in finding.fix


def test_a_service_is_judged_by_its_own_groups_and_acls(machine):
    ollama_service(machine, []).write("/proc/4242/environ", f"{OVERRIDE}=10.3.0\0".encode())
    machine.passive("--pid", 4242).fails_only("access.kfd", "judged by its mode", "SupplementaryGroups=render")
    machine.script("acl", "/dev/kfd", 997).script("acl", "/dev/dri/renderD128", 997).passive("--pid", 4242).is_healthy()


def test_a_real_processes_environment_reaches_the_probes(machine):
    machine.gpu("gfx1032").wheel("gfx1030").env(**{OVERRIDE: "10.3.0"})
    with machine.start(machine.python, "-c", "print(flush=True); import time; time.sleep(600)") as service:
        service.stdout.readline()
        del machine.environment[OVERRIDE], machine.environment["VIRTUAL_ENV"]
        report = machine.runtime("--pid", service.pid)
        service.kill()
    assert report.is_healthy().finding("runtime.kernel")["status"] == "pass"


def test_a_process_that_does_not_exist_is_refused(machine):
    process = machine.run("--pid", 2**22 + os.getpid())
    assert process.returncode == 2 and "no such process" in process.stderr


def test_the_demo_shows_the_apu_that_scored_zero(machine):
    process = machine.run("demo")
    assert process.returncode == 0
    assert all(words in process.stdout for words in ("SIMULATED", "aten::sum", "0.00 %", "PCIe atomics"))


def test_every_demo_is_marked_as_simulated(machine):
    names = machine.run("demo").stderr.split("are: ")[1].strip().split(", ")
    reports = {name: json.loads(machine.run("demo", name, "--format", "json").stdout) for name in names}
    assert all(report["subject"]["simulation"] for report in reports.values())
    assert {name: report["verdict"] for name, report in reports.items()} == {
        "apu": "fail",
        "container": "fail",
        "cure": "fail",
        "healthy": "pass",
        "node": "fail",
        "ollama": "fail",
        "override": "fail",
        "program": "fail",
        "windows": "fail",
    }
