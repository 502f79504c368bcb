"""Public reports of silent wrong results, each imitated on the stand-in. Each test is named after its records."""

import pytest


def sweep(machine, group, *faults, level="standard"):
    return (
        machine.standin_only(devices=2)
        .faults(*faults)
        .check("--torch-device", "cuda:0", "--level", level, "--only", group)
    )


def test_silent_wrong_01_silent_wrong_02_silent_wrong_07_sum_without_atomics(machine):
    machine.gpu("gfx906", atomics=False).wheel("gfx906").faults("unwritten:sum")
    report = machine.check("--only", "numerics.reductions", "--only", "pcie.atomics")
    assert report.failures == ["pcie.atomics", "numerics.reductions"]
    assert "sum(ones[1,2])" in report.finding("numerics.reductions").text
    assert "slot" in report.finding("numerics.reductions").fix


def test_silent_wrong_03_silent_wrong_05_silent_wrong_25_training_ends_at_chance(machine):
    report = sweep(machine, "workload.mnist", "nan:nll_loss_backward")
    finding = report.fails_only("workload.mnist", "aten::nll_loss (backward) gives NaN")
    assert "the loss is NaN" in finding.text and report.workload("mnist")["on_gpu"]["loss"][-1] is None


def test_silent_wrong_06_labels_come_out_of_range(machine):
    sweep(machine, "numerics.reductions", "stale:argmax").fails_only(
        "numerics.reductions", "aten::argmax leaves its result unwritten"
    )


def test_silent_wrong_08_silent_wrong_09_one_convolution_solver_is_wrong(machine):
    report = sweep(machine, "numerics.convolution", "element:convolution:above=50000:unless=MIOPEN_DEBUG_CONV_GEMM=0")
    report.fails_only("numerics.convolution", "randn[1,16,64,64]", "export MIOPEN_DEBUG_CONV_GEMM=0")
    assert report["environment"]["set"] == {"MIOPEN_DEBUG_CONV_GEMM": "0"}


def test_silent_wrong_10_a_large_grouped_convolution_in_half_precision(machine):
    report = sweep(machine, "numerics.convolution", "nan:convolution:dtype=Half:above=1000000", level="full")
    report.fails_only("numerics.convolution", "randn[1,32,135,240]")


def test_silent_wrong_12_silent_wrong_13_silent_wrong_14_thin_and_tall_products(new_machine):
    report = sweep(
        new_machine,
        "numerics.matmul",
        "tail:_int_mm",
        "tail:mm:above=4000000:dtype=Double",
        "tail:mm:above=30000000",
        level="full",
    )
    report.fails_only("numerics.matmul", "aten::mm leaves its result unwritten")
    results = report["facts"]["measured"]["runs"][0]["groups"][-1]["operators"]
    assert {tuple(result["shapes"][0]) for result in results if result["grade"] == "wrong"} == {
        (2200003, 2),
        (9530399, 4),
        (320, 8),
        (320, 1),
    }


def test_silent_wrong_16_a_tiny_layer_is_wrong_now_and_then(machine):
    sweep(machine, "numerics.matmul", "element:addmm:dtype=Float:every=7").fails_only(
        "numerics.matmul", "aten::addmm is wrong in some runs"
    )


def test_silent_wrong_17_silent_wrong_18_one_attention_back_end_is_wrong(new_machine):
    report = sweep(
        new_machine,
        "numerics.attention",
        "nan:scaled_dot_product_attention:backend=mem_efficient:dtype=Half",
        level="full",
    )
    report.fails_only("numerics.attention", "mem_efficient back end")
    wrong = [
        result["label"]
        for result in report["facts"]["measured"]["runs"][0]["groups"][-1]["operators"]
        if result["grade"] == "wrong"
    ]
    assert any("padding(3)[2,1,7,7]" in label for label in wrong) and any(".float32" in label for label in wrong)


def test_silent_wrong_21_a_live_tensor_reads_back_as_zeros(machine):
    machine.env(PYTORCH_HIP_ALLOC_CONF="expandable_segments:True")
    report = sweep(
        machine, "numerics.allocator", "tail:download:dtype=Int:while=PYTORCH_HIP_ALLOC_CONF=expandable", level="full"
    )
    report.fails_only("numerics.allocator", "allocator churn", "unset PYTORCH_HIP_ALLOC_CONF")


def test_silent_wrong_27_copies_between_gpus_corrupt_data(machine):
    machine.gpu("gfx906").gpu("gfx906").wheel("gfx906").faults("element:peer:device=1:unless=HSA_ENABLE_PEER_SDMA=0")
    report = machine.check("--level", "full", "--only", "numerics.peer_copies")
    assert report.fails_only("numerics.peer_copies", "from cuda:1 to cuda:0", "HSA_ENABLE_PEER_SDMA=0")["gpu"] == 1


def test_silent_wrong_30_forward_is_right_and_gradients_are_not(machine):
    sweep(machine, "numerics.elementwise", "element:threshold_backward:every=2").fails_only(
        "numerics.elementwise", "aten::relu (backward) is wrong in some runs"
    )


def test_wsl_windows_04_batch_norm_raises_an_error_in_training(machine):
    sweep(machine, "numerics.norms", "error:native_batch_norm").fails_only("numerics.norms", "aten::batch_norm fails")


@pytest.mark.parametrize("direction, words", [("upload", "to the device"), ("download", "from the device")])
def test_a_bad_copy_is_told_from_a_bad_operator(machine, direction, words):
    report = sweep(machine, "numerics.matmul", f"element:{direction}:above=1000")
    report.fails_only("numerics.copies", f"corrupts copies {words}")
    assert report.finding("numerics.matmul")["blocked_by"] == "numerics.copies"
