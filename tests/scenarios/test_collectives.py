"""The ranks are real processes of torch.distributed, whose collectives the stand-in hands to gloo."""

import json
import subprocess
import sys

from bed.machine import Machine
from bed.services import free_port
from bed.stacks import NEW

ALL_REDUCE = ("--only", "collective.all_reduce")


def with_gpus(machine, count):
    for _ in range(count):
        machine.gpu("gfx90a")
    return machine.wheel("gfx90a")


def test_a_healthy_group_is_exact_in_every_collective(new_machine):
    report = with_gpus(new_machine, 2).env(STANDIN_MEMORY=64 << 20).check("--level", "full", "--only", "collective.*")
    names = ["all_reduce", "all_gather", "reduce_scatter", "broadcast", "all_to_all"]
    assert [one["check"] for one in report.is_healthy()["collectives"]] == [f"collective.{name}" for name in names]
    assert all(one["ranks"] == 2 and one["bus_bytes_per_second"] > 0 for one in report["collectives"])


def test_a_wrong_rank_is_named(new_machine):
    report = with_gpus(new_machine, 3).faults("element:allreduce:device=1:unless=NCCL_P2P_DISABLE=1").check(*ALL_REDUCE)
    finding = report.fails_only("collective.all_reduce", "because of GPU 1 at 0000:04:00.0", "HIP_VISIBLE_DEVICES=0,2")
    assert "NCCL_P2P_DISABLE=1" in finding.fix


def test_a_bad_pair_is_named(new_machine):
    with_gpus(new_machine, 3).faults("element:allreduce:device=0:with=2:unless=NCCL_P2P_DISABLE=1")
    new_machine.check(*ALL_REDUCE).fails_only(
        "collective.all_reduce", "between GPU 0 at 0000:03:00.0 and GPU 2 at 0000:05:00.0", "suspect what joins"
    )


def test_a_hang_is_named_and_retried_only_when_asked(new_machine):
    with_gpus(new_machine, 2).faults("hang:allreduce:device=1:unless=NCCL_P2P_DISABLE=1")
    report = new_machine.check(*ALL_REDUCE, "--timeout", "12")
    report.fails_only("collective.all_reduce", "waiting for GPU 1", "--retry-hangs")
    assert len(report["facts"]["runs"][-1]["collectives"]["trials"]) == 1 and not new_machine.processes()

    retried = new_machine.check(*ALL_REDUCE, "--timeout", "12", "--retry-hangs")
    retried.fails_only("collective.all_reduce", "hangs", "export NCCL_P2P_DISABLE=1")


def test_one_gpu_has_no_collectives(machine):
    assert not [one for one in with_gpus(machine, 1).runtime()["findings"] if one["id"].startswith("collective.")]


def test_two_nodes_under_torchrun_name_the_bad_one(new_machine, tmp_path):
    nodes = [with_gpus(new_machine, 2), with_gpus(Machine(tmp_path / "other", NEW), 2)]
    nodes[1].faults("element:allreduce:unless=NCCL_P2P_DISABLE=1")
    place = ["--nnodes=2", "--master-addr=127.0.0.1", f"--master-port={free_port()}", "--local-addr=127.0.0.1"]
    launchers = [
        node.start(
            *(node.python, "-m", "torch.distributed.run", *place, f"--node-rank={rank}", "--no-python"),
            *(node.binary, *ALL_REDUCE, "--fail-on", "never", "-o", "report.json"),
            stdout=subprocess.DEVNULL,
            stderr=sys.stderr,
        )
        for rank, node in enumerate(nodes)
    ]
    assert [launcher.wait(600) for launcher in launchers] == [0, 0]
    for node in nodes:
        findings = {one["id"]: one for one in json.loads((node.home / "report.json").read_text())["findings"]}
        assert "All 2 tasks of the job have met, with 4 GPUs" in findings["collective.nodes"]["title"]
        assert "wrong results because of node 1" in findings["collective.all_reduce"]["title"]
