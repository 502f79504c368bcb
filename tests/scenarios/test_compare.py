import json

from bed.machine import Machine
from bed.nodes import mi300x_node, set_files


def save(machine, name, *arguments):
    machine.passive("-o", f"{name}.json", *arguments)
    return f"{name}.json"


def test_two_reports_show_what_changed(machine):
    before = save(machine.gpu("gfx1032").wheel("gfx1030", rocm="6.2").env(HSA_OVERRIDE_GFX_VERSION="10.3.0"), "monday")
    del machine.environment["HSA_OVERRIDE_GFX_VERSION"]
    after = save(machine.wheel("gfx1030", rocm="6.3").write("/sys/module/amdgpu/version", "6.10.5"), "tuesday")
    said = machine.run("compare", before, after).stdout
    for change in (
        "ROCm: 6.2 → 6.3",
        "amdgpu: in-kernel → 6.10.5",
        "HSA_OVERRIDE_GFX_VERSION: 10.3.0 → (none)",
        "override.needed: pass → fail",
    ):
        assert change in said
    assert "Kernel" not in said and "same setup" in machine.run("compare", after, after).stdout


def test_many_reports_fall_into_groups(machine):
    machine.gpu("gfx90a").wheel("gfx90a")
    paths = [
        save(machine.kernel("6.5.0" if i == 0 else "6.8.0").env(SLURM_JOB_ID=i), i, "--label", f"node{i}")
        for i in range(5)
    ]
    groups = json.loads(machine.run("compare", "--format", "json", *paths).stdout)["groups"]
    assert [group["members"] for group in groups] == [["node1", "node2", "node3", "node4"], ["node0"]]
    assert groups[1]["differences"] == [{"key": "Kernel", "from": "6.8.0", "to": "6.5.0"}]
    assert "The odd one out: node0" in machine.run("compare", *paths).stdout


def test_a_slow_machine_stands_out(machine):
    report = json.loads(machine.run("demo", "healthy", "--format", "json").stdout)
    for name, seconds in (("a", 1), ("b", 1.1), ("c", 4)):
        report["workloads"][2]["on_gpu"]["seconds"] = seconds
        machine.write(machine.home / f"{name}.json", json.dumps(report))
    assert (
        "c.json: cifar on synthetic data took 4 s, against 1.1 s"
        in machine.run("compare", "a.json", "b.json", "c.json").stdout
    )
    assert "a.json: cifar on synthetic data took 1 s, against 4 s" in machine.run("compare", "c.json", "a.json").stdout


def test_a_file_that_is_no_report_is_named(machine):
    process = machine.write(machine.home / "other.json", "[1]").run("compare", save(machine, "good"), "other.json")
    assert process.returncode == 2 and "other.json: not a report" in process.stderr


def fleet(folder):
    """Three equal nodes, one that differs and left a capture, and one that died."""
    (folder / "fleet").mkdir()
    for name in ("n1", "n2", "n3", "n4"):
        node = mi300x_node(Machine(folder / name), 4).wheel("gfx942", rocm="6.3")
        node.package("triton", "3.2.0" if name == "n4" else "3.3.0")
        if name == "n4":
            set_files(node, 2, {"vbios_version": "113-<OLD>", "current_link_width": 8})
            set_files(node, 3, {"fw_version/smc_fw_version": "0x00556000"})
        command = ["capture"] if name == "n4" else ["--label", name]
        node.run(*command, "--level", "passive", "-o", folder / f"fleet/{name}.json")
    (folder / "fleet/dead.json").touch()
    return folder / "fleet"


def test_a_folder_with_a_capture_and_a_dead_node(machine, tmp_path):
    process = machine.run("compare", fleet(tmp_path), "-o", "fleet.md", "-o", "fleet.html")
    assert process.returncode == 0
    for said in (process.stdout, (machine.home / "fleet.html").read_text(), (machine.home / "fleet.md").read_text()):
        for part in ("n1, n2, n3", "n4.json", "0x556000", "x8", "3.2.0", "GPU 2", "dead.json", "the file is empty"):
            assert part in " ".join(said.split())
    assert "<OLD>" not in (machine.home / "fleet.html").read_text()


def test_fail_on_makes_it_a_gate(machine, tmp_path):
    folder = fleet(tmp_path)

    def status(level, *names):
        return machine.run("compare", "--fail-on", level, *(folder / f"{name}.json" for name in names)).returncode

    assert [status("fail", "n1", "n2", other) for other in ("n3", "n4", "dead")] == [0, 1, 1]
