import os
import tarfile

import pytest
from prometheus_client.parser import text_string_to_metric_families

from bed.nodes import ABSENT, bad_pages, metrics_1_7, mi300x_node, set_files

HARDWARE = ("--only", "gpu.*", "--only", "pcie.*")
SIXTH_CARD = "0000:09:00.0"
AER = "RxErr 0\nTOTAL_ERR_{} {}"


def troubled(report):
    return {(one["id"], one["gpu"]) for one in report["findings"] if one["status"] not in ("pass", "skip")}


def test_a_healthy_node_has_no_warning(machine):
    report = mi300x_node(machine).passive(*HARDWARE).is_healthy()
    assert not troubled(report), report.problems()
    assert report["gpus"][0]["celsius"] == 44, "an MI300 has no temp1"


@pytest.mark.parametrize(
    "files, check, cause",
    [
        ({"ras/aca_umc": "ue: 7\nce: 0\nde: 0"}, "gpu.ras", "ue 7"),
        ({"ras/gfx_err_count": "ue: 1\nce: 0"}, "gpu.ras", "gfx_err_count"),
        ({"hwmon/temp2_input": 104000}, "gpu.temperature", "junction is at 104 °C"),
        ({"ras/gpu_vram_bad_pages": bad_pages(128)}, "gpu.bad_pages", "128 bad pages"),
        ({"ras/gpu_vram_bad_pages": bad_pages(1, "F")}, "gpu.bad_pages", "could not be retired"),
        ({"current_link_width": 8}, "pcie.link", "x8"),
        ({"current_link_speed": "16.0 GT/s PCIe"}, "pcie.link", "16 GT/s"),
        ({"aer_dev_fatal": AER.format("FATAL", 2)}, "pcie.errors", "2 fatal"),
        ({"gpu_metrics": metrics_1_7(recoveries=4)}, "pcie.errors", "4 times"),
        ({"gpu_metrics": metrics_1_7(ports=(ABSENT, 1, 1, 0, 1, 1, 1, 1))}, "gpu.xgmi", "port 3 down"),
    ],
)
def test_what_makes_a_node_unfit_drains_it(machine, files, check, cause):
    report = set_files(mi300x_node(machine), 6, files).passive(*HARDWARE)
    assert report.fails_only(check, cause)["gpu"] == 6
    health = machine.run("health")
    assert health.returncode == 1 and health.stdout.startswith(f"{check}: GPU 6: ")


@pytest.mark.parametrize(
    "files, check, cause",
    [
        ({"ras/aca_umc": "ue: 0\nce: 9\nde: 0"}, "gpu.ras", "ce 9"),
        ({"ras/aca_umc": "ue: 0\nce: 0\nde: 1"}, "gpu.ras", "de 1"),
        ({"ras/gpu_vram_bad_pages": bad_pages(120)}, "gpu.bad_pages", "near the limit"),
        ({"hwmon/temp2_input": 90000, "gpu_busy_percent": 0}, "gpu.temperature", "while it is idle"),
        ({"gpu_metrics": metrics_1_7(ticks=(1000, 0, 0, 250, 0, 0))}, "gpu.throttling", "25 % of the time"),
        ({"gpu_metrics": metrics_1_7(replays=40)}, "pcie.errors", "40 replays"),
        ({"aer_dev_correctable": AER.format("COR", 3)}, "pcie.errors", "3 correctable"),
        ({"hwmon/power1_cap": 500_000_000}, "gpu.power", "500 of 750 W"),
        ({"vbios_version": "113-OTHER"}, "gpu.peers", f"113-OTHER on the card at {SIXTH_CARD}"),
        ({"fw_version/smc_fw_version": "0x00556000"}, "gpu.peers", "SMC firmware: 0x556000"),
        ({"mem_info_vram_total": 96 << 30}, "gpu.peers", "Memory: 96"),
        ({"xgmi_hive_info/xgmi_hive_id": 1}, "gpu.peers", "XGMI hive: 1 card"),
    ],
)
def test_the_rest_warns_of_that_card_alone(machine, files, check, cause):
    report = set_files(mi300x_node(machine), 6, files).passive(*HARDWARE)
    report.warns(check, cause)
    assert {gpu for _, gpu in troubled(report)} == {6}
    assert machine.run("health").returncode == 0


@pytest.mark.parametrize(
    "files",
    [
        {"gpu_metrics": metrics_1_7(ticks=(1000, 0, 900, 0, 0, 0))},
        {"gpu_metrics": metrics_1_7()[:50]},
        {"ras/aca_umc": "Query currently inaccessible"},
        {"ras/gpu_vram_bad_pages": bad_pages(3)},
        {"hwmon/temp2_input": 92000, "gpu_busy_percent": 100},
    ],
)
def test_what_is_normal_or_unknown_passes(machine, files):
    report = set_files(mi300x_node(machine), 6, files).passive(*HARDWARE)
    assert not troubled(report), report.problems()


def test_independent_faults_of_one_card_are_all_named(machine):
    files = {"hwmon/temp2_input": 104000, "ras/gpu_vram_bad_pages": bad_pages(130), "ras/aca_umc": "ue: 7\nce: 0"}
    report = set_files(mi300x_node(machine), 6, files).passive(*HARDWARE)
    assert set(report.failures) == {"gpu.temperature", "gpu.bad_pages", "gpu.ras"}


def test_unlike_partition_modes_warn(machine):
    set_files(mi300x_node(machine), 6, {"current_compute_partition": "CPX"})
    machine.passive(*HARDWARE).warns("gpu.partitions", f"{SIXTH_CARD}: CPX NPS1")


def files_read(machine, tmp_path):
    trace = tmp_path / "trace"
    assert machine.execute("/usr/bin/strace", "-f", "-e", "trace=%file", "-o", trace, machine.binary, "health").stdout
    return {os.path.basename(line.split('"')[1]) for line in trace.read_text().splitlines() if "open" in line}


def test_nothing_is_read_that_clears_or_wakes(machine, tmp_path):
    set_files(mi300x_node(machine, 1), 0, {"xgmi_error": 1, "pcie_bw": "0 0 256"})
    waking = {"temp2_input", "gpu_metrics", "aca_umc", "current_link_speed", "current_compute_partition"}
    awake = files_read(machine, tmp_path)
    assert waking <= awake and not {"xgmi_error", "pcie_bw"} & awake
    assert not waking & files_read(set_files(machine, 0, {"power/runtime_status": "suspended"}), tmp_path)


def test_real_cards_pass_but_for_their_undervolts(machine, data, tmp_path):
    with tarfile.open(data / "lact-amd.tar.gz") as archive:
        archive.extractall(tmp_path)
    snapshots = sorted(tmp_path.glob("lact-amd/*/card*/device"))
    assert len({path.parts[-3] for path in snapshots}) == 19
    found = {}
    for snapshot in snapshots:
        card = type(machine)(tmp_path / "-".join(snapshot.parts[-3:-1]))
        card.gpu("gfx1100" if snapshot.parts[-3].startswith(("rx7", "rx9")) else "gfx1030")
        card.remove(card.device() + "/hwmon")
        for file in snapshot.rglob("*"):
            if file.is_file() and file.name not in ("vendor", "class", "uevent"):
                card.write(f"{card.device()}/{file.relative_to(snapshot)}", file.read_bytes())
        report = card.passive(*HARDWARE).is_healthy()
        found |= {snapshot.parts[-3]: report.ids("warn")} if report.ids("warn") else {}
    assert found == dict.fromkeys(("rx6600", "rx6900xt", "rx7800xt", "rx9070xt"), ["gpu.tuning"])


def test_prometheus_gets_the_readings(machine):
    set_files(mi300x_node(machine, 2), 1, {"ras/aca_umc": "ue: 7\nce: 2", "ras/gpu_vram_bad_pages": bad_pages(3)})
    families = text_string_to_metric_families(machine.run("--level", "passive", "--format", "prometheus").stdout)
    values = {
        (sample.name.removeprefix("rocmcheck_"), *sample.labels.values()): sample.value
        for family in families
        for sample in family.samples
    }
    assert values["gpu_temperature_celsius", "1", "junction"] == 44
    assert values["gpu_errors", "1", "umc", "uncorrectable"] == 7
    assert values["gpu_bad_pages", "1", "retired"] == 3
    assert values["gpu_power_cap_watts", "0"] == 750
    assert values["gpu_xgmi_links", "0", "up"] == 7


def test_one_wrong_card_among_its_equals_is_suspected(machine):
    for _ in range(8):
        machine.gpu("gfx90a")
    machine.wheel("gfx90a")
    report = machine.faults("element:addmm:device=6").check("--only", "workload.linear")
    finding = report.finding("workload.linear", gpu=6)
    assert finding["status"] == "fail" and SIXTH_CARD in finding.text and "7 equal GPUs passed" in finding.text
    assert "HIP_VISIBLE_DEVICES=0,1,2,3,4,5,7" in finding.fix and "PyTorch" not in finding.fix


def test_cards_whose_own_limits_say_little_still_warn(machine):
    set_files(mi300x_node(machine, 1), 0, {"max_link_width": 8, "current_link_width": 8, "hwmon/temp2_input": 125000})
    for limit in ("crit", "emergency"):
        machine.remove(f"{machine.device()}/hwmon/hwmon0/temp2_{limit}")
    assert set(machine.passive(*HARDWARE).is_healthy().ids("warn")) == {"gpu.temperature", "pcie.link"}
    assert machine.run("health").stdout.startswith("Nothing failed. Warning: gpu.temperature")


def test_bridged_cards_may_form_hives_of_two_sizes(machine):
    mi300x_node(machine, 6, "gfx90a")
    for gpu in (4, 5):
        set_files(machine, gpu, {"xgmi_hive_info/xgmi_hive_id": 2})
    assert not troubled(machine.passive(*HARDWARE))
