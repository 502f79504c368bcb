"""KFD topologies that were recorded from real hardware."""


def test_eight_mi210_are_listed_in_node_order(machine, data):
    gpus = machine.recording(data / "kfd/mi210-8gpu.tar.gz").wheel("gfx90a").passive().is_healthy()["gpus"]
    assert [(gpu["index"], gpu["kfd_node"], gpu["target"], gpu["partition"]) for gpu in gpus] == [
        (i, i + 2, "gfx90a", None) for i in range(8)
    ]
    assert len({gpu["pci"] for gpu in gpus}) == 8


def test_63_partitions_are_listed_on_their_eight_cards(machine, data):
    machine.recording(data / "kfd/mi300x-cpx.tar.gz").wheel("gfx942", rocm="6.3")
    gpus = machine.passive().is_healthy()["gpus"]
    cards = {}
    for gpu in gpus:
        cards.setdefault(gpu["pci"], []).append(gpu["partition"])
    assert sorted(map(len, cards.values())) == [7] + [8] * 7
    assert all(partitions == list(range(len(partitions))) for partitions in cards.values())
    assert [(gpu["target"], gpu["torch_device"]) for gpu in gpus] == [("gfx942", f"cuda:{i}") for i in range(63)]
    assert len(machine.run("--level", "passive").stdout.splitlines()) < 24


def test_a_kernel_that_states_no_target_still_gives_gfx900(machine, data):
    gpus = machine.recording(data / "kfd/vega10-old-kernel.tar.gz").wheel("gfx900").passive().is_healthy()["gpus"]
    assert {gpu["target"] for gpu in gpus} == {"gfx900"}
