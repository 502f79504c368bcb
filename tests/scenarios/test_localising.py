"""What happens around a wrong operator: crashes, hangs, memory, cures and reproducers."""

import re

import pytest


def on_standin(machine, *arguments):
    return machine.check("--torch-device", "cuda:0", *arguments)


@pytest.mark.parametrize("kind, cause", [("crash", "aten::amin crashes"), ("deferred", "aten::amin fails")])
def test_after_a_crash_or_a_sticky_error_the_other_operators_still_run(machine, kind, cause):
    machine.standin_only().faults(f"{kind}:amin:dtype=Float", "element:all")  # `all` is the last to run.
    finding = on_standin(machine, "--only", "numerics.reductions").fails_only("numerics.reductions", cause)
    assert set(re.findall(r"aten::\w+", finding.text)) == {"aten::amin", "aten::all"}


def test_a_hang_names_the_operator_and_stops_the_run(machine):
    machine.standin_only().faults("hang:amax")
    report = on_standin(machine, "--only", "numerics.reductions", "--only", "workload.linear", "--timeout", 10)
    report.fails_only("numerics.reductions", "aten::amax hangs", "--retry-hangs")
    assert report.finding("workload.linear")["blocked_by"] == "numerics.reductions" and machine.processes() == []


def test_a_hang_is_cured_when_retries_are_allowed(machine):
    machine.standin_only().faults("hang:cumsum:unless=HSA_ENABLE_SDMA=0")
    report = on_standin(machine, "--only", "numerics.reductions", "--timeout", 10, "--retry-hangs")
    report.fails_only("numerics.reductions", "aten::cumsum hangs", "export HSA_ENABLE_SDMA=0")


def test_a_case_that_does_not_fit_is_shrunk_and_a_workload_warns(machine):
    report = on_standin(
        machine.standin_only().env(STANDIN_MEMORY=5 << 20), "--only", "workload.mnist", "--only", "numerics.copies"
    )
    assert "Shrunk to fit" in report.is_healthy().finding("numerics.copies").text
    assert report.finding("workload.mnist")["status"] == "warn" and report["environment"]["verified"] == "no"


def test_a_wrong_update_is_found_in_the_optimiser(machine):
    report = on_standin(machine.standin_only().faults("scale:addcdiv"), "--only", "workload.mnist")
    mismatch = report.workload("mnist")["first_mismatch"]
    assert (mismatch["operator"], mismatch["phase"], mismatch["dtype"]) == ("aten::addcdiv_", "update", "float32")
    assert mismatch["error"] == pytest.approx(1e-3, rel=0.01)


def test_a_fault_that_only_training_meets_still_fails(machine):
    report = on_standin(machine.standin_only().faults("nan:addmm:every=300"), "--only", "workload.linear")
    report.fails_only("workload.linear", "the loss is NaN")


def test_random_numbers_that_repeat(machine):
    on_standin(machine.standin_only().faults("same:normal"), "--only", "numerics.random").fails_only(
        "numerics.random", "same numbers"
    )


def test_the_smallest_set_of_settings_that_cures_is_found(machine):
    machine.standin_only().faults("scale:mm:unless=TORCH_BLAS_PREFER_HIPBLASLT=0", "nan:bmm:unless=HSA_ENABLE_SDMA=0")
    report = on_standin(machine, "--only", "numerics.matmul", "--only", "workload.linear")
    cure = {"HSA_ENABLE_SDMA": "0", "TORCH_BLAS_PREFER_HIPBLASLT": "0"}
    assert report["environment"] == {"set": cure, "unset": [], "verified": "workloads"} and report.status == 1


def test_it_says_so_when_no_setting_cures(machine):
    report = on_standin(machine.standin_only().faults("scale:exp"), "--only", "numerics.elementwise")
    report.fails_only("numerics.elementwise", "No cure; did not help: HSA_ENABLE_SDMA=0")
    assert report["environment"]["set"] == {}


@pytest.mark.parametrize(
    "group, fault",
    [
        ("reductions", "unwritten:sum"),
        ("convolution", "scale:convolution_backward:strided"),
        ("attention", "nan:scaled_dot_product_attention:backend=flash"),
        ("copies", "element:upload:above=1000"),
        ("random", "unwritten:uniform"),
    ],
)
def test_the_reproducer_fails_with_the_fault_and_passes_without(new_machine, group, fault):
    report = on_standin(new_machine.standin_only().faults(fault), "--only", f"numerics.{group}")
    script = new_machine.home / "reproduce.py"
    script.write_text(report.finding(f"numerics.{group}")["reproducer"])
    faulty = new_machine.execute(new_machine.python, script)
    assert faulty.returncode == 1 and "wrong on cuda:0" in faulty.stderr, faulty.stderr
    healthy = new_machine.faults().execute(new_machine.python, script)
    assert (healthy.returncode, healthy.stdout) == (0, "right\n"), healthy.stderr


def test_an_attention_reproducer_leaves_only_the_faulty_back_end_on(new_machine):
    new_machine.standin_only().faults("nan:scaled_dot_product_attention:backend=flash")
    script = on_standin(new_machine, "--only", "numerics.attention").finding("numerics.attention")["reproducer"]
    script += """run(DEVICE)
print([name for name in ("flash", "mem_efficient", "math", "cudnn")
       if getattr(torch.backends.cuda, name + "_sdp_enabled")()])"""
    result = new_machine.faults().execute(new_machine.python, "-c", script)
    assert result.stdout == "right\n['flash']\n", result.stderr


def test_an_attention_back_end_that_cannot_take_a_case_is_a_skip(new_machine):
    report = on_standin(new_machine.standin_only(), "--only", "numerics.attention").is_healthy()
    finding = report.finding("numerics.attention")
    assert finding["status"] == "pass" and "1 skipped" in finding.text and "No available kernel" in finding.text


def test_the_full_level_raises_no_alarm_on_a_gpu_that_computes_differently(new_machine):
    new_machine.standin_only().env(STANDIN_VARIANTS="reorder,winograd,flush,ties,split,widen")
    report = on_standin(new_machine, "--level", "full", "--seed", 5, "--skip", "numerics.throughput").is_healthy()
    assert report["verdict"] == "pass", report.problems()
    assert [one["name"] for one in report["workloads"]] == ["linear", "mnist", "cifar", "resnet18", "decoder"]
    cannot_run = ["numerics.fp8", "numerics.compile", "numerics.triton"]
    assert report.ids("skip") == ["gpu.present", *cannot_run, "numerics.throughput"]


def test_the_decoder_names_an_operator_that_is_wrong_in_one_dtype(machine):
    report = on_standin(
        machine.standin_only().faults("element:silu:dtype=BFloat16"), "--level", "full", "--only", "workload.decoder"
    )
    report.fails_only("workload.decoder", "aten::silu")
    assert report.workload("decoder")["first_mismatch"]["dtype"] == "bfloat16"
