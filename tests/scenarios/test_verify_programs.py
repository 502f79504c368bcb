"""`verify` on real libraries. benchmarks/programs.py goes through more seeds and faults."""

import pytest

from bed.watching import ALL_VARIANTS, PROGRAMS, command_of, judged_calls, verify, with_libraries

SEEN = {
    "qwen2": ["_scaled_dot_product_flash_attention_backward", "_scaled_dot_product_efficient_attention", "topk"],
    "resnet18": ["convolution_backward", "miopen_batch_norm", "miopen_batch_norm_backward", "_foreach_add_"],
    "compiled": ["gelu_backward", "_fused_adam_"],
    "ddp": ["tanh_backward"],
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_healthy_program_passes_and_computes_what_it_does_unwatched(new_machine, name):
    command = command_of(with_libraries(new_machine).env(STANDIN_VARIANTS=ALL_VARIANTS), name, seed=3)
    unwatched = new_machine.execute(*command)
    assert "weights" in unwatched.stdout, unwatched.stderr
    report = verify(new_machine, command)
    assert (report["verdict"], report.status) == ("pass", 0), report.problems()
    assert report.printed == unwatched.stdout
    assert {f"aten::{one}" for one in SEEN[name]} <= {one["operator"] for one in judged_calls(report)}
    assert "the watcher met" not in report.finding("program.watched").text
    assert name != "compiled" or "graphs 1" in report.printed


def test_a_wrong_rank_is_named_and_its_collectives_are_not_repeated(new_machine):
    with_libraries(new_machine).faults("element:tanh_backward:device=1")
    report = verify(new_machine, command_of(new_machine, "ddp"))
    finding = report.fails_only("program.operators", "aten::tanh_backward")
    assert "on cuda:1, by rank 1" in finding.text and "ddp.py:13" in finding.text
    assert "collectives are never repeated" in report.finding("program.watched").text
