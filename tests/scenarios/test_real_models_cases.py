"""The cases that stand for what real models run, and the features of the full level."""

import pytest

from user import sweep


@pytest.mark.parametrize(
    "group, fault, words",
    [
        ("elementwise", "nan:softplus", "aten::softplus"),
        ("elementwise", "tail:_foreach_addcdiv", "aten::_foreach_addcdiv_"),
        ("elementwise", "scale:_fused_adamw", "aten::_fused_adamw_"),
        ("matmul", "nan:mm:dtype=BFloat16:above=4000000", "randn[896,4864]"),
        ("softmax", "nan:_softmax:dtype=Half:above=100000", "aten::_softmax"),
        ("norms", "nan:native_batch_norm:dtype=Half", "aten::batch_norm"),
        ("norms", "unwritten:running_mean", ".updated"),
        ("attention", "first_mask:scaled_dot_product_attention", "padding(3)"),
    ],
)
def test_the_standard_level_finds(new_machine, group, fault, words):
    finding = sweep(new_machine, f"numerics.{group}", fault).fails_only(f"numerics.{group}", words)
    if "updated" in finding.text:
        new_machine.write(new_machine.home / "reproduce.py", finding["reproducer"])
        assert "wrong on cuda:0" in new_machine.execute(new_machine.python, "reproduce.py").stderr


@pytest.mark.parametrize(
    "group, fault, words",
    [
        ("sequences", "element:lstm", "aten::lstm"),
        ("sequences", "element:_ctc_loss_backward", "aten::ctc_loss (backward)"),
        ("fft", "element:_fft_r2c", "aten::fft_irfft (backward)"),
        ("linalg", "element:linalg_cholesky_ex", "aten::linalg_cholesky"),
        ("random", "unwritten:multinomial", "aten::multinomial"),
        ("autocast", "unwritten:_amp_update_scale", "autocast with a gradient scaler"),
        ("graphs", "idle:graph", "a graph's replay gives wrong results"),
    ],
)
def test_the_full_level_finds(new_machine, group, fault, words):
    sweep(new_machine, f"numerics.{group}", fault, level="full").fails_only(f"numerics.{group}", words)


@pytest.mark.parametrize("target", ["gfx942", "gfx1201"])
def test_fp8_products_are_tested_in_the_formats_that_the_gpu_has(new_machine, target):
    formats = {"gfx942": "Float8_e4m3fnuz", "gfx1201": "Float8_e4m3fn"}
    new_machine.gpu(target).wheel(target).faults(f"element:_scaled_mm:dtype={formats[target]}")
    report = new_machine.check("--level", "full", "--only", "numerics.fp8")
    finding = report.fails_only("numerics.fp8", "aten::_scaled_mm")
    new_machine.write(new_machine.home / "reproduce.py", finding["reproducer"])
    assert "wrong on cuda:0" in new_machine.execute(new_machine.python, "reproduce.py").stderr
    assert new_machine.faults().execute(new_machine.python, "reproduce.py").stdout == "right\n"


def test_what_cannot_run_is_a_skip_with_its_reason(new_machine):
    reasons = {"fp8": "gfx1030 has no fp8", "compile": "Triton is not installed", "triton": "Triton is not installed"}
    only = [word for name in (*reasons, "graphs", "autocast") for word in ("--only", f"numerics.{name}")]
    report = new_machine.standin_only().check("--torch-device", "cuda:0", "--level", "full", *only).is_healthy()
    assert {"numerics.graphs", "numerics.autocast"} <= set(report.ids("pass"))
    for name, reason in reasons.items():
        finding = report.finding(f"numerics.{name}")
        assert finding["status"] == "skip" and reason in finding.text
