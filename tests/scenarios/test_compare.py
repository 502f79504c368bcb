import json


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
