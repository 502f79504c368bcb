"""Silent wrong results that users have met, each imitated on the stand-in."""

import pytest

from user import sweep


# https://github.com/pytorch/pytorch/issues/94891
# https://github.com/pytorch/pytorch/issues/103973
# https://gist.github.com/warmonkey/391721ee1b196773ed259baaab10f18b
def test_a_sum_that_never_runs_is_traced_to_missing_atomics(machine):
    machine.gpu("gfx906", atomics=False).wheel("gfx906").faults("unwritten:sum")
    report = machine.check("--only", "numerics.reductions", "--only", "pcie.atomics")
    assert report.failures == ["pcie.atomics", "numerics.reductions"]
    assert "sum(ones[1,2])" in report.finding("numerics.reductions").text
    assert "slot" in report.finding("numerics.reductions").fix


# https://github.com/ROCm/ROCm/issues/2314
# https://github.com/pytorch/pytorch/issues/100795
# https://github.com/ROCm/TheRock/issues/2662
def test_training_that_ends_at_chance_names_the_operator(machine):
    report = sweep(machine, "workload.mnist", "nan:nll_loss_backward")
    finding = report.fails_only("workload.mnist", "aten::nll_loss (backward) gives NaN")
    assert "the loss is NaN" in finding.text and report.workload("mnist")["on_gpu"]["loss"][-1] is None


# https://github.com/ROCm/ROCm/issues/2048
def test_labels_out_of_range_are_traced_to_argmax(machine):
    sweep(machine, "numerics.reductions", "stale:argmax").fails_only(
        "numerics.reductions", "aten::argmax leaves its result unwritten"
    )


# https://github.com/pytorch/pytorch/issues/102968
# https://github.com/ROCm/TheRock/issues/2458
def test_a_wrong_convolution_solver_is_switched_off(machine):
    report = sweep(machine, "numerics.convolution", "element:convolution:above=50000:unless=MIOPEN_DEBUG_CONV_GEMM=0")
    report.fails_only("numerics.convolution", "randn[1,16,64,64]", "export MIOPEN_DEBUG_CONV_GEMM=0")
    assert report["environment"]["set"] == {"MIOPEN_DEBUG_CONV_GEMM": "0"}


# https://github.com/ROCm/TheRock/issues/3026
def test_a_large_grouped_convolution_in_half_precision_is_covered(machine):
    report = sweep(machine, "numerics.convolution", "nan:convolution:dtype=Half:above=1000000", level="full")
    report.fails_only("numerics.convolution", "randn[1,32,135,240]")


# https://github.com/ROCm/ROCm/issues/5722
# https://github.com/ROCm/rocm-libraries/issues/8645
# https://github.com/ROCm/rocm-libraries/issues/5706
def test_thin_and_tall_products_are_covered(new_machine):
    report = sweep(
        new_machine,
        "numerics.matmul",
        "tail:_int_mm",
        "tail:mm:above=4000000:dtype=Double",
        "tail:mm:above=30000000",
        level="full",
    )
    finding = report.fails_only("numerics.matmul", "aten::mm leaves its result unwritten")
    assert all(words in finding.text for words in ("aten::_int_mm", "float64", "float32")), finding.text


# https://github.com/ROCm/rocBLAS/issues/1172
def test_a_tiny_layer_that_is_wrong_now_and_then_is_found(machine):
    sweep(machine, "numerics.matmul", "element:addmm:dtype=Float:every=7").fails_only(
        "numerics.matmul", "aten::addmm is wrong in some runs"
    )


# https://github.com/huggingface/transformers/issues/30056
# https://github.com/pytorch/pytorch/pull/143242
def test_a_wrong_attention_back_end_is_named(new_machine):
    report = sweep(
        new_machine,
        "numerics.attention",
        "nan:scaled_dot_product_attention:backend=mem_efficient:dtype=Half",
        level="full",
    )
    report.fails_only("numerics.attention", "mem_efficient back end")
    ran = [result["id"]["label"] for run in report["facts"]["runs"] for result in run["results"]]
    ran = [label for label in ran if "mem_efficient" in label and "in float16" in label]
    assert any("padding(3)[2,1,7,7]" in label for label in ran) and any(".float32" in label for label in ran)


# https://github.com/ROCm/ROCm/issues/6603
def test_a_live_tensor_that_reads_back_as_zeros_is_traced_to_the_allocator(machine):
    machine.env(PYTORCH_HIP_ALLOC_CONF="expandable_segments:True")
    report = sweep(
        machine, "numerics.allocator", "tail:download:dtype=Int:while=PYTORCH_HIP_ALLOC_CONF=expandable", level="full"
    )
    report.fails_only("numerics.allocator", "allocator churn", "unset PYTORCH_HIP_ALLOC_CONF")


# https://github.com/ggml-org/llama.cpp/issues/12012
def test_corrupt_copies_between_gpus_are_found_and_cured(machine):
    machine.gpu("gfx906").gpu("gfx906").wheel("gfx906").faults("element:peer:device=1:unless=HSA_ENABLE_PEER_SDMA=0")
    report = machine.check("--level", "full", "--only", "numerics.peer_copies")
    assert report.fails_only("numerics.peer_copies", "from cuda:1 to cuda:0", "HSA_ENABLE_PEER_SDMA=0")["gpu"] == 1


# https://github.com/unslothai/unsloth/blob/33dcbff4bcf6de4110a61008e178d515a1fa09e0/studio/ROCM_RDNA2_APU.md
def test_wrong_gradients_are_found_where_the_forward_pass_is_right(machine):
    sweep(machine, "numerics.elementwise", "element:threshold_backward:every=2").fails_only(
        "numerics.elementwise", "aten::relu (backward) is wrong in some runs"
    )


# https://github.com/ROCm/ROCm/issues/5441
def test_an_error_in_batch_norm_names_the_operator(machine):
    sweep(machine, "numerics.norms", "error:native_batch_norm").fails_only("numerics.norms", "aten::batch_norm fails")


@pytest.mark.parametrize("direction, words", [("upload", "to the device"), ("download", "from the device")])
def test_a_bad_copy_is_told_from_a_bad_operator(machine, direction, words):
    report = sweep(machine, "numerics.matmul", f"element:{direction}:above=1000")
    report.fails_only("numerics.copies", f"corrupts copies {words}")
    assert report.finding("numerics.matmul")["blocked_by"] == "numerics.copies"
