"""A real slurmctld, and a real slurmd for each simulated machine, on the loopback of a network namespace."""

import contextlib
import json
import shlex
import subprocess

import pytest

from bed.artifacts import run
from bed.documents import examples
from bed.machine import Machine
from bed.services import require_namespaces, running, wait_for
from bed.stacks import BINARY, NEW, OLD, PROJECT, TEST_BED

SLURM = TEST_BED / "slurm/usr"
PLUGINS = SLURM / "lib/x86_64-linux-gnu/slurm-wlm"
OF_THE_STEP = "$(env | grep -E '^(SLURM_(STEP|PROCID|LOCALID|NODEID|JOB_ID)|MASTER_)')"
SETTINGS = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
PluginDir={plugins}
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
MailProg=/bin/true
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
GresTypes=gpu
SlurmdParameters=config_overrides
HealthCheckProgram={folder}/health
HealthCheckInterval=2
PartitionName=gpu Nodes=ALL Default=YES
"""


def script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self.stack, self.nodes = folder, stack, []
        self.environment = {
            "PATH": f"{folder}/bin:{SLURM}/bin:/usr/bin:/usr/sbin",
            "LD_LIBRARY_PATH": f"{PLUGINS}:{PLUGINS.parent}",
            "SLURM_CONF": f"{folder}/slurm.conf",
        }

    def node(self, name, options="", gres="Gres=gpu:8", stack=OLD):
        machine = Machine(self.folder / name, stack)
        self.nodes.append((name, machine, options, gres))
        return machine

    def configure(self):
        settings = SETTINGS.format(folder=self.folder, plugins=PLUGINS)
        for port, (name, machine, options, gres) in enumerate(self.nodes, 7001):
            settings += f"NodeName={name} NodeHostname=localhost NodeAddr=127.0.0.1 Port={port} {gres}\n"
            variables = shlex.join(f"{key}={value}" for key, value in machine.full_environment.items())
            script(machine.root / "rocmcheck", f'exec env -i {OF_THE_STEP} {variables} {BINARY} "$@"')
            (machine.root / "options").write_text(options)
        (self.folder / "slurm.conf").write_text(settings)
        for number in range(8):
            (self.folder / f"gpu{number}").touch()
        with_gpus = ",".join(name for name, _, _, gres in self.nodes if gres)
        (self.folder / "gres.conf").write_text(f"NodeName={with_gpus} Name=gpu File={self.folder}/gpu[0-7]")
        own = f"{self.folder}/$SLURMD_NODENAME"
        script(self.folder / "bin/rocmcheck", f'exec {own}/rocmcheck "$@"')
        exports = shlex.join(f"{key}={value}" for key, value in self.environment.items())
        check = f"{PROJECT}/packaging/slurm/health-check $(cat {own}/options)"
        script(self.folder / "health", f"export {exports}\n{check}\necho $? >>{own}/statuses")

    def start(self):
        self.configure()
        # Slurm cannot resolve any address unless the host has one besides 127.0.0.1.
        network = "ip link set lo up && ip address add 127.0.0.2/8 dev lo && echo up && exec sleep 600"
        namespace = running("unshare", "--net", "sh", "-c", network, stdout=subprocess.PIPE, env=self.environment)
        holder = self.stack.enter_context(namespace)
        assert holder.stdout.readline() == b"up\n"
        self.enter = ["nsenter", f"--target={holder.pid}", "--net"]
        # Debian's names end in -wlm, and the daemons take their role from their name.
        for name in ("slurmctld", "slurmd", "slurmstepd"):
            (self.folder / "bin" / name).symlink_to(SLURM / f"sbin/{name}-wlm")
        daemons = [["slurmctld", "-D"]]
        daemons += [["slurmd", "-D", "-N", name, "-d", self.folder / "bin/slurmstepd"] for name, *_ in self.nodes]
        for daemon in daemons:
            self.stack.enter_context(running(*self.enter, *daemon, env=self.environment))
        wait_for(lambda: "unk" not in self.shell("sinfo --noheader --format=%t"))

    def shell(self, command):
        return run(*self.enter, "sh", "-e", "-c", command, env=self.environment, cwd=self.folder, timeout=300)

    def reasons_after_two_more_checks(self):
        def counts():
            files = [machine.root / "statuses" for _, machine, *_ in self.nodes]
            return [len(file.read_text().split()) if file.exists() else 0 for file in files]

        before = counts()
        wait_for(lambda: all(now >= then + 2 for now, then in zip(counts(), before)))
        lines = self.shell("sinfo --noheader --Node --states=drain --format='%N %E'").splitlines()
        return dict(line.split(" ", 1) for line in lines)


@pytest.fixture
def cluster(tmp_path_factory):
    require_namespaces()
    with contextlib.ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("slurm"), stack)


def recipe(word):
    return next(text for text in examples("docs/clusters.md", "sh") if "srun" in text and word in text)


def count_errors(machine):
    machine.write(machine.device() + "/ras/umc_err_count", "ue: 3\nce: 0")


def test_only_a_failure_drains_a_node_and_is_its_reason(cluster):
    demanding = cluster.folder / "demanding.toml"
    demanding.write_text("[options]\nlevel = 'runtime'\nrequire = ['runtime.kernel', 'kernels.torch']")
    healthy = cluster.node("healthy").gpu("gfx90a").torch("2.7.1+cpu")
    count_errors(cluster.node("worn").gpu("gfx90a"))
    cluster.node("empty")
    cluster.node("cpu", gres="")
    cluster.node("ryzen", gres="").card("gfx1036")
    busy = cluster.node("busy", f"--config {demanding}").gpu("gfx1030").wheel("gfx1030")
    busy.write("/sys/class/kfd/kfd/proc/4242/vram_1000", 4 << 30)
    undecided = cluster.node("undecided", "--only kernels.torch").gpu("gfx1030").wheel("gfx1030")
    library = undecided.torch_lib / "libtorch_hip.so"
    undecided.write(library, library.read_bytes().replace(b"__CLANG_OFFLOAD", b"__BROKE_OFFLOAD"))
    cluster.start()
    drained = {
        "worn": "rocmcheck: gpu.ras: The GPU has counted uncorrectable hardware errors",
        "empty": "rocmcheck: gpu.present: No AMD GPU was found",
    }
    assert cluster.reasons_after_two_more_checks() == drained
    assert [(one.root / "statuses").read_text().split()[-1] for one in (healthy, busy, undecided)] == ["0", "0", "2"]

    cluster.shell("scontrol update NodeName=healthy State=DRAIN Reason=maintenance")
    count_errors(healthy)
    assert cluster.reasons_after_two_more_checks() == drained | {"healthy": "maintenance"}


def test_the_srun_recipe_finds_the_odd_node(cluster):
    for name in ("node1", "node2", "node3", "node4"):
        machine = cluster.node(name).gpu("gfx1030").wheel("gfx1030")
    machine.kernel("6.11.0-9-generic").env(HSA_OVERRIDE_GFX_VERSION="ten")
    cluster.start()
    quick = recipe("--label").replace("rocmcheck --level full", "rocmcheck --level runtime")
    said = cluster.shell(quick.replace("rocmcheck compare", f"! {BINARY} compare")).split("node1, node2, node3")[1]
    assert "node4" in said and "6.11.0-9-generic" in said and "override.value" in said


def test_collectives_across_two_nodes_name_the_bad_or_absent_one(cluster):
    for name in ("node1", "node2"):
        machine = cluster.node(name, stack=NEW).gpu("gfx90a").wheel("gfx90a")
    machine.faults("element:allreduce:unless=NCCL_P2P_DISABLE=1")
    cluster.start()

    def title(check, guard="", options=""):
        own = f'{guard} exec rocmcheck --only "collective.*" {options} --fail-on never -o $PWD/$SLURMD_NODENAME.json'
        cluster.shell(f"MASTER_ADDR=127.0.0.1 srun --nodes=2 --ntasks-per-node=1 sh -c '{own}'")
        findings = json.loads((cluster.folder / "node1.json").read_text())["findings"]
        return next(one["title"] for one in findings if one["id"] == check)

    assert title("collective.all_reduce") == "all_reduce gives wrong results because of node 1 (node2)"
    leaves = "[ $SLURMD_NODENAME = node1 ] || exit 0;"
    assert title("collective.nodes", leaves, "--timeout 10") == "No answer came from node 1 (node2)"
