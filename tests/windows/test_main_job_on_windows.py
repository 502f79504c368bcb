"""rocmcheck.exe, with a real Python for Windows and the relay to a real PyTorch and a real HIP."""

import json
import os
import signal
import time

import pexpect
import pytest

from bed.machine import Report
from bed.windows import dlls
from bed.windows.machine import RESET_EVENT

ONLY_SUMS = ("--only", "numerics.reductions")


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def leaves_no_process(windows):
    wait_until(lambda: not windows.processes(), 10)
    return True


def test_an_rx_6650_xt_trains_all_three_workloads_for_a_user_with_any_name(new_windows):
    windows = new_windows("Zoë 测试").gpu("gfx1032").wheel("gfx1032")
    pages = [f"Bericht ü.{extension}" for extension in ("html", "md", "xml", "sarif", "prom")]
    report = windows.check(*(word for page in pages for word in ("-o", page))).is_healthy()

    assert report["verdict"] == "pass", report.problems()
    assert [one["name"] for one in report["workloads"] if one["on_gpu"]] == ["linear", "mnist", "cifar"]
    assert report.workload("mnist")["on_gpu"]["accuracy"] > 0.9
    assert {"runtime.hip", "runtime.copies", "runtime.kernel", "runtime.blas"} <= set(report.ids("pass"))
    assert report["environment"] == {"set": {}, "unset": [], "verified": "workloads"}
    gpu = report["gpus"][0]
    assert (gpu["name"], gpu["target"], gpu["memory_bytes"]) == ("Radeon RX 6650 XT", "gfx1032", 8 << 30)
    for posted in [report.output, *((windows.home / page).read_text() for page in pages)]:
        assert "Zoë" not in posted and "测试" not in posted
    assert "$HOME/venv/Lib/site-packages/torch" in report.output
    assert leaves_no_process(windows) and not list((windows.home / "Temp").iterdir())


def test_a_wheel_for_gfx1100_fails_and_names_the_device_package(windows):
    report = windows.gpu("gfx1032").wheel("gfx1100").check()
    finding = report.fails_only("kernels.torch", "no kernels for gfx1032", "torch[device-gfx1032]==2.14.0+rocm10.2.0")
    assert finding["fix"]["commands"][0].startswith('& "${HOME}\\venv\\Scripts\\python.exe" -m pip install')
    assert "HSA_OVERRIDE" not in report.output and report["environment"]["set"] == {}


def test_a_sum_that_never_runs_scores_zero_and_is_named(windows):
    report = windows.gpu("gfx1032").wheel("gfx1032").faults("unwritten:sum").check("--only", "workload.cifar")
    finding = report.fails_only("workload.cifar", "0.00 %")
    assert "aten::sum" in finding["title"] and report.workload("cifar")["on_gpu"]["accuracy"] == 0
    assert "Adrenalin" in finding.fix and "kernel and firmware" not in finding.fix


def test_a_crash_leaves_a_report_and_no_process(windows):
    report = windows.gpu("gfx1032").wheel("gfx1032").faults("crash:amax").check(*ONLY_SUMS)
    report.fails_only("numerics.reductions", "0xC0000005 (access violation)")
    assert leaves_no_process(windows)


def test_a_hang_leaves_a_report_and_no_process(windows):
    report = windows.gpu("gfx1032").wheel("gfx1032").faults("hang:amax").check(*ONLY_SUMS, "--timeout", "15")
    report.fails_only("numerics.reductions", "no answer within 15 s", "--retry-hangs")
    assert leaves_no_process(windows)


def start_hanging(windows, *arguments):
    process = (
        windows.gpu("gfx1032").wheel("gfx1032").faults("hang:amax").start(windows.exe, "-v", *ONLY_SUMS, *arguments)
    )
    assert any("amax" in line for line in process.stderr)
    return process


def test_ctrl_c_leaves_a_report_and_no_process(windows):
    windows.gpu("gfx1032").wheel("gfx1032").faults("hang:amax")
    words = [str(windows.exe), "-v", *ONLY_SUMS, "-o", "report.json"]
    console = pexpect.spawn("wine", words, env=windows.full_environment, cwd=windows.home, timeout=90)
    console.expect("amax")
    console.sendintr()
    console.expect(pexpect.EOF)
    assert console.wait() == 130
    assert json.loads((windows.home / "report.json").read_text())["run"]["complete"] is False
    assert leaves_no_process(windows)


def test_children_die_when_rocmcheck_is_killed(windows):
    process = start_hanging(windows)
    assert len(windows.processes()) > 3
    os.kill(process.pid, signal.SIGKILL)
    process.communicate()
    assert leaves_no_process(windows)


def test_a_cure_is_found_and_spelt_for_powershell(windows):
    windows.gpu("gfx1032").wheel("gfx1032").faults("scale:convolution:unless=MIOPEN_DEBUG_CONV_WINOGRAD=0")
    report = windows.check("--only", "numerics.convolution")
    report.fails_only("numerics.convolution", fix="$env:MIOPEN_DEBUG_CONV_WINOGRAD = '0'")


def test_nothing_more_is_tried_after_one_reset_even_with_retry_hangs(windows):
    windows.gpu("gfx1032").wheel("gfx1032").events().faults("crash:amax")
    windows.env(TESTBED_RESET_EVENT=RESET_EVENT.format(time="2026-12-01T10:00:PID", driver="amdwddmg"))
    report = windows.check(*ONLY_SUMS, "--retry-hangs")
    finding = report.fails_only("numerics.reductions", "GPU reset", "repeated resets crash Windows")
    assert "--retry-hangs" not in finding.fix
    assert len(windows.path("events.xml").read_text().splitlines()) == 1


@pytest.mark.parametrize(("behaviour", "cause"), [("wrong", "gives wrong results"), ("fault", "Memory access fault")])
def test_a_bad_probe_kernel_is_caught(windows, behaviour, cause):
    windows.gpu("gfx1032").wheel("gfx1032").linux.kernel_runs(behaviour)
    windows.runtime().fails_only("runtime.kernel", cause, "Adrenalin")


def test_a_wrong_rocblas_is_caught(windows):
    windows.gpu("gfx1032").wheel("gfx1032")
    windows.place(windows.site / "_rocm_sdk_libraries/bin/rocblas.dll", dlls.rocblas(["gfx1032"], is_right=False))
    windows.runtime().fails_only("runtime.blas", "float32")


def test_without_pytorch_the_drivers_hip_is_tested(windows):
    report = windows.gpu("gfx1032").driver_hip().runtime()
    report.warns("torch.build", fix="py -m venv")
    assert "System32" in report.finding("windows.hip")["title"] and "runtime.copies" in report.ids("pass")


def statuses(report):
    return [(one["id"], one["status"], one["title"], one["fix"]) for one in report["findings"]]


def test_a_windows_capture_is_judged_on_linux_as_it_was_there(windows):
    windows.gpu("gfx1032").gpu("gfx1036", comes_first=True).wheel("gfx1032")
    assert windows.run("capture", "--level", "runtime", "-o", "capture.json").returncode == 0
    there = windows.runtime()
    assert there.failures and statuses(windows.linux.check("--from", windows.home / "capture.json")) == statuses(there)


def test_a_linux_capture_is_judged_on_windows_as_it_was_there(windows, machine):
    machine.gpu("gfx1031").wheel("gfx1030").run("capture", "--level", "passive", "-o", windows.home / "capture.json")
    here = Report(windows.run("--from", "C:\\users\\alice\\capture.json", "--format", "json"))
    assert statuses(here) == statuses(machine.passive()) and here["subject"]["name"] == "capture.json"
    here.fails_only("override.needed", fix="export HSA_OVERRIDE_GFX_VERSION=10.3.0")


def test_after_a_double_click_it_writes_the_page_and_waits(windows):
    windows.gpu("gfx1032").driver_hip().place("users/alice/Downloads/rocmcheck.exe", windows.exe)
    windows.write("users/alice/Downloads/rocmcheck-report.html", "an earlier one")
    downloads = windows.home / "Downloads"
    # Started from a terminal of Linux, a program has its console to itself.
    console = pexpect.spawn("wine", ["rocmcheck.exe"], env=windows.full_environment, cwd=downloads, timeout=90)
    console.expect("close")
    assert "Radeon RX 6650 XT" in (downloads / "rocmcheck-report-2.html").read_text()
    assert (downloads / "rocmcheck-report.html").read_text() == "an earlier one\n"
    assert console.expect([pexpect.EOF, pexpect.TIMEOUT], timeout=1) == 1
    console.send("\r")
    console.expect(pexpect.EOF)
    assert console.wait() == 0
