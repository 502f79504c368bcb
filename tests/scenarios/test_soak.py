import json
import signal
import time

import pytest

from bed.machine import Report
from bed.nodes import heat, metrics_1_7, mi300x_node, set_files
from user import finish


@pytest.fixture
def node(new_machine):
    return mi300x_node(new_machine, 2).wheel("gfx942").env(STANDIN_MEMORY=64 << 20)


def soak(machine, *arguments):
    return Report(machine.run("soak", "--format", "json", *arguments))


def started_soak(machine, *arguments, duration="5m"):
    """Its first line of progress comes with the load."""
    process = machine.start(machine.binary, "soak", "--for", duration, "--format", "json", *arguments)
    assert process.stderr.readline().startswith("Soak: ")
    return process


def test_healthy_gpus_pass_every_load(node):
    report = soak(node, "--for", "3s", "-o", "soak.html").is_healthy()
    assert [(one["gpu"], one["finished"], one["hottest_celsius"]) for one in report["soak"]] == [
        (0, True, 44),
        (1, True, 44),
    ]
    for load in ("float16", "bfloat16", "float32", "float64", "bursts", "memory", "copies"):
        assert load in report.finding("soak.results", gpu=1).text
    page = (node.home / "soak.html").read_text()
    assert all(chart in page for chart in ("Temperature", "Power", "Clock", "Throughput"))


def test_a_fault_in_one_call_of_ten_thousand_is_found(node):
    report = soak(node.faults("element:mm:every=10000"), "--for", "10m", "--gpu", "1")
    report.fails_only("soak.results", "at 44 °C")
    assert report["soak"][0]["results"] > 9000 and report["soak"][0]["first_error"]["celsius"] == 44


def test_a_card_that_fails_where_its_equal_passes_is_suspected(node):
    report = soak(node.faults("element:mm:device=1:every=400"), "--for", "5m")
    finding = report.fails_only("soak.results", "0000:04:00.0", "HIP_VISIBLE_DEVICES=0")
    assert finding["gpu"] == 1 and "rocmcheck exec" not in finding.fix


def test_a_product_that_is_always_wrong_is_found_by_the_host(node):
    soak(node.faults("tail:mm:dtype=BFloat16"), "--gpu", "0").fails_only("soak.results", "host found a bfloat16")


def test_overheating_stops_it_with_a_report_and_no_process(node):
    process = started_soak(node)
    time.sleep(1)
    heat(node, 1, 106)
    report = Report(finish(process))
    assert report.fails_only("soak.safety", "106 °C; a soak stops at 105", "cooling")["gpu"] == 1
    assert report["soak"][1]["first_error"]["celsius"] == 106 and not node.processes()
    samples = report["facts"]["runs"][-1]["soak"]["devices"][1]["samples"]
    assert len([one for one in samples if one["celsius"] == 106]) <= 2, "it sampled on for seconds"


def test_a_new_uncorrectable_error_stops_it(node):
    process = started_soak(node, "--gpu", "0")
    set_files(node, 0, {"ras/aca_umc": "ue: 1\nce: 0\nde: 0"})
    Report(finish(process)).fails_only("soak.safety", "ue rose from 0 to 1")


def test_what_gets_worse_under_load_is_reported(node):
    process = started_soak(node, "--gpu", "0", duration="2s")
    set_files(node, 0, {"current_link_width": 4, "gpu_metrics": metrics_1_7(ticks=(9000, 0, 0, 7000, 0, 0))})
    assert "slows down for heat" in Report(finish(process)).fails_only("soak.health", "x4").text


def test_an_interrupt_reports_the_time_that_it_ran(node):
    process = started_soak(node, "--gpu", "0", "-o", "soak.txt")
    process.send_signal(signal.SIGINT)
    ended = finish(process)
    assert ended.returncode == 130 and not json.loads(ended.stdout)["soak"][0]["finished"]
    assert "The soak was interrupted after" in (node.home / "soak.txt").read_text() and not node.processes()


def test_a_busy_gpu_or_one_without_a_temperature_is_loaded_only_when_named(node):
    node.remove(node.device(0) + "/hwmon/hwmon0/temp2_input").remove(node.device(0) + "/hwmon/hwmon0/temp3_input")
    node.write("/sys/class/kfd/kfd/proc/4242/vram_1001", 4 << 30)
    report = soak(node, "--for", "1s")
    assert report.status == 2 and not any(one["results"] for one in report["soak"])
    assert "--gpu" in report.finding("soak.results", gpu=0).fix
    assert [one["finished"] for one in soak(node, "--for", "1s", "--gpu", "0,1")["soak"]] == [True, True]


@pytest.mark.parametrize(
    "arguments, cause",
    [(("--for", "soon"), "no time such as"), (("--skip", "*.safety"), "would pass"), (("--cpu-only",), "loads GPUs")],
)
def test_bad_usage_is_named(machine, arguments, cause):
    process = machine.run("soak", *arguments)
    assert process.returncode == 2 and cause in process.stderr
