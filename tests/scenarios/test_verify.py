"""`rocmcheck verify` on small programs. Most run on the older PyTorch, which starts sooner."""

import functools
import json
import signal
import stat

import pytest

from bed.watching import judged_calls, script, verify, without_cures
from user import finish

PRODUCTS = """
left, right = torch.randn(24, 40).to("cuda"), torch.randn(40, 8).to("cuda")
for _ in range(40):
    product = left @ right
print("done")
"""


def watch(machine, source, *options, faults=()):
    return verify(machine, script(without_cures(machine.standin_only()).faults(*faults), source), *options)


def test_a_wrong_call_is_named_with_its_line_and_a_reproducer(each_machine):
    report = watch(each_machine, PRODUCTS, faults=["element:mm"])
    finding = report.fails_only("program.operators", "mm(float32[24, 40], float32[40, 8])")
    assert "train.py:4" in finding.text and report.printed == "done\n"
    assert "aten::mm gives wrong results" in report.errors
    each_machine.write(each_machine.home / "reproduce.py", finding["reproducer"])
    assert "wrong on cuda:0" in each_machine.execute(each_machine.python, "reproduce.py").stderr
    assert each_machine.faults().execute(each_machine.python, "reproduce.py").stdout == "right\n"


def test_a_fault_in_every_seventh_call_is_found(machine):
    watch(machine, PRODUCTS, faults=["element:mm:every=7"]).fails_only("program.operators", "aten::mm")


def test_a_fault_that_starts_late_is_found_by_a_later_call(machine):
    source = """
import os
left = torch.randn(8, 8).to("cuda")
for step in range(4000):
    os.environ["IS_HOT"] = str(step > 100)
    left @ left
"""
    report = watch(machine, source, faults=["element:mm:every=2:while=IS_HOT=True"])
    report.fails_only("program.operators", "of this kind")


def test_random_values_show_what_the_programs_own_hide(machine):
    report = watch(machine, 'zeros = torch.zeros(16, 16).to("cuda")\nzeros @ zeros', faults=["tail:mm"])
    report.fails_only("program.operators", "with random values")


def test_a_call_that_is_too_large_for_the_cpu_is_sampled_at_its_last_rows(machine):
    source = 'torch.randn(3_000_000, 4).to("cuda") @ torch.randn(4, 4).to("cuda")'
    watch(machine, source, faults=["tail:mm"]).fails_only("program.operators", "in a sample of its rows")


@pytest.mark.parametrize("fault", ["", "tail:convolution", "tail:native_group_norm"])
def test_one_large_image_is_sampled_too(machine, fault):
    source = """
image = torch.randn(1, 16, 701, 800).to("cuda")
for kernel, stride, padding in [(3, 1, 1), (3, 1, 1), (3, 1, 1), (5, 2, 2), (2, 3, 0)]:
    torch.conv2d(image, torch.randn(1, 16, kernel, kernel).to("cuda"), None, stride, padding)
torch.group_norm(image, 4, torch.rand(16).to("cuda"))
"""
    report = watch(machine, source, faults=fault.split())
    assert "Held 13 of 13 calls" in report.finding("program.watched").text
    assert report.failures == (["program.operators"] if fault else []), report.problems()


@pytest.mark.parametrize(
    "start",
    [
        "worker = threading.Thread(target=work); worker.start(); worker.join()",
        "worker = multiprocessing.get_context('fork').Process(target=work); worker.start(); worker.join()",
        "subprocess.run([sys.executable, '-c', 'import train; train.work()'])",
        "torch.inference_mode()(work)()",
    ],
    ids=["thread", "fork", "child", "inference"],
)
def test_threads_children_and_inference_mode_are_watched(new_machine, start):
    source = f"""
import multiprocessing, subprocess, sys, threading
def work():
    torch.nn.functional.linear(torch.randn(5, 7).to("cuda"), torch.randn(3, 7).to("cuda"))
if __name__ == "__main__":
    {start}
"""
    watch(new_machine, source, faults=["element:mm"]).fails_only("program.operators", "train.py:4")


def test_real_values_that_break_the_sweeps_bound_raise_no_alarm(new_machine):
    source = """
F = torch.nn.functional
def placed(values, dtype=torch.float32):
    return values.to("cuda", dtype).requires_grad_()
for dtype in (torch.float32, torch.bfloat16):
    query, key, value = (placed(torch.randn(1, 2, 32, 64) + 12, dtype) for _ in range(3))
    F.scaled_dot_product_attention(query, key, value).backward(torch.randn(1, 2, 32, 64).to("cuda", dtype))
F.cross_entropy(placed(14 * torch.eye(10)), torch.arange(10).to("cuda")).backward()
F.layer_norm(placed(torch.randn(9, 64)), [64]).sum().backward()
F.interpolate(placed(torch.randn(1, 1, 3, 1000)), (3, 1777), mode="bilinear")
mask = torch.full([4, 4], -65504.0).to("cuda", torch.float16)
(mask + mask).nan_to_num()
torch.full([9], 0.1).to("cuda", torch.bfloat16) > 0.1
torch.zeros(2).to("cuda", torch.bfloat16).index_put_([torch.zeros(999).long()], torch.ones(1).to(query), True)
F.dropout(placed(torch.randn(99)), 0.3).sum().backward()
"""
    report = watch(new_machine, source)
    assert (report["verdict"], report.status) == ("pass", 0), report.problems()


def test_a_nan_that_the_cpu_gives_too_is_the_programs(machine):
    source = 'values = torch.rand(9).to("cuda")\nfor step in range(30):\n    (values - int(step == 25)).sqrt().exp()'
    assert "train.py:4" in watch(machine, source).warns("program.nan", "the CPU gives it in aten::sqrt too").text


def test_a_rare_nan_of_the_device_is_found_and_blamed_on_it(machine):
    source = 'values = torch.rand(9).to("cuda")\nfor _ in range(500):\n    values.exp().sum()'
    watch(machine, source, faults=["nan:exp:every=457"]).fails_only("program.operators", "aten::exp gives NaN")


def test_the_cure_is_searched_on_that_one_call(machine):
    source = 'torch.conv2d(torch.randn(1, 4, 9, 9).to("cuda"), torch.randn(4, 4, 3, 3).to("cuda"))'
    machine.standin_only().faults("element:convolution:unless=MIOPEN_DEBUG_CONV_GEMM=0")
    report = verify(machine, script(machine, source))
    report.fails_only("program.operators", "aten::convolution", "export MIOPEN_DEBUG_CONV_GEMM=0")


def test_values_are_saved_only_on_request_and_never_reported(machine):
    source = 'values = torch.full([6], 4242.125).to("cuda")\nvalues * 1337.5\nvalues * 98765\nvalues == 98765'
    report = watch(machine, source, "--no-redact", faults=["element:mul"])
    report.fails_only("program.operators", "aten::mul")
    words = json.dumps([report["findings"], [call["label"] for call in judged_calls(report)]]) + report.errors
    words = words.replace(str(machine.root), "")
    for secret in ("4242", "1337", "98765"):
        assert secret not in words
    assert not list(machine.home.rglob("*.pt"))
    finding = watch(machine, source, "--save-tensors", "kept", faults=["element:mul"]).finding("program.operators")
    saved = min((machine.home / "kept").iterdir())
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600 and saved.name in finding.text


def test_the_program_keeps_its_streams_its_status_and_its_sitecustomize(machine):
    machine.write(machine.home / "own/sitecustomize.py", "GREETING = 'hello'").env(PYTHONPATH=machine.home / "own")
    source = 'import sitecustomize\ntorch.ones(2).to("cuda").neg()\nprint(sitecustomize.GREETING, input())\nexit(7)'
    process = machine.run("verify", "--", *script(machine.standin_only(), source), stdin="world\n")
    assert (process.returncode, process.stdout) == (7, "hello world\n"), process.stderr
    assert "match the CPU" in process.stderr


def test_a_program_that_never_uses_the_device_verifies_nothing(machine):
    source = "torch.ones(2, 2) @ torch.ones(2, 2)"
    report = watch(machine, source)
    assert report.status == 2 and "No operator ran on cuda" in report.finding("program.watched").text
    watch(machine, source, "--torch-device", "cpu").is_healthy()


def test_a_missing_program_is_named(machine):
    process = machine.run("verify", "--", "no-such-program")
    assert process.returncode == 127 and "no-such-program" in process.stderr


@pytest.mark.parametrize("limit", [("--calls", 5), ("--for", "1s")])
def test_the_watching_ends_early_and_the_program_goes_on(machine, limit):
    source = """
import time
values = torch.ones(4).to("cuda")
for _ in range(12):
    values.neg()
    time.sleep(0.1)
print(values.exp().numel())
"""
    report = watch(machine, source, *limit, faults=["element:exp"]).is_healthy()
    assert report.printed == "4\n" and "ended before the program did" in report.finding("program.watched").text


def test_a_server_ends_with_ctrl_c_and_leaves_a_report(machine):
    source = 'import time\ntorch.ones(4).to("cuda").exp()\nprint("serving", flush=True)\ntime.sleep(60)'
    command = script(without_cures(machine.standin_only()).faults("element:exp"), source)
    # Tests that run in the background have inherited an ignored SIGINT, and so would the program.
    heed_ctrl_c = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = machine.start(machine.binary, "verify", "--", *command, preexec_fn=heed_ctrl_c)
    assert process.stdout.readline() == "serving\n"
    process.send_signal(signal.SIGINT)
    ended = finish(process)
    assert ended.returncode == 1 and "aten::exp gives wrong results" in ended.stderr
    assert not machine.processes()


@pytest.mark.parametrize("fault, words", [("crash:mm", "aten::mm crashes"), ("error:mm", "invalid device function")])
def test_a_crash_or_an_error_of_the_device_names_its_operator(machine, fault, words):
    finding = watch(machine, PRODUCTS, faults=[fault]).fails_only("program.operators", words)
    assert "float32[24, 40]" in finding.text and "train.py:4" in finding.text and finding["reproducer"]


def test_a_later_crash_is_not_blamed_on_an_operator_that_once_raised(machine):
    source = """
import contextlib, os
values = torch.ones(2, 3).to("cuda").exp()
with contextlib.suppress(RuntimeError):
    values @ values
os.abort()
"""
    report = watch(machine, source)
    assert (report.failures, report.status) == ([], 128 + signal.SIGABRT)


def test_trouble_in_the_watcher_does_not_stop_the_program(machine):
    source = """
import shutil, os
shutil.rmtree(os.environ["PYTHONPATH"].split(":")[0])
print(torch.ones(4).to("cuda").exp().log().sum().round().item())
"""
    report = watch(machine, source)
    assert (report.printed, report.status) == ("4.0\n", 2)


def test_calls_that_cannot_be_judged_are_counted_with_their_reasons(new_machine):
    source = """
values = torch.ones(4).to("cuda").exp()
values.uniform_()
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    values.neg().sin()
"""
    text = watch(new_machine, source).is_healthy().finding("program.watched").text
    assert "2 calls not judged, since a graph was being captured" in text
    assert "1 call not judged, since the operator draws random numbers: aten::uniform_" in text


@pytest.mark.parametrize("option, kernel", [("foreach", "_foreach_addcdiv"), ("fused", "_fused_adamw")])
def test_a_wrong_optimiser_is_named(new_machine, option, kernel):
    source = f"""
weights = torch.randn(9).to("cuda").requires_grad_()
weights.square().sum().backward()
torch.optim.AdamW([weights], {option}=True).step()
"""
    watch(new_machine, source, faults=[f"element:{kernel}"]).fails_only("program.operators", f"aten::{kernel}_")


def test_each_gpu_has_its_first_calls_judged(machine):
    source = 'for device in [0] * 10 + [1] * 8:\n    torch.randn(4, 4).to(f"cuda:{device}").exp()'
    without_cures(machine.standin_only(devices=2)).faults("element:exp:device=1:every=7")
    verify(machine, script(machine, source)).fails_only("program.operators", "on cuda:1")


def test_neither_a_scalers_overflow_nor_a_wanted_nan_is_a_finding_but_a_later_nan_is(new_machine):
    source = """
weights = torch.ones(4, 4).to("cuda").requires_grad_()
optimiser, scaler = torch.optim.SGD([weights], 0.1), torch.amp.GradScaler("cuda", 2.0**30)
for _ in range(3):
    optimiser.zero_grad()
    scaler.scale((weights.half() * 0).exp().float().sum()).backward()
    scaler.step(optimiser)
    scaler.update()
"""
    wanted = watch(new_machine, source + 'torch.full([4], torch.nan, device="cuda") + 1')
    assert wanted["verdict"] == "pass" and "Scaled gradients overflow" in wanted.finding("program.nan").text
    watch(new_machine, source + "(-weights).log()").warns("program.nan", "aten::log")


@pytest.mark.parametrize("device, dtype", [("cuda", "float16"), ("cpu", "bfloat16")])
def test_what_pytorch_does_above_a_mode_stays_as_it_is(new_machine, device, dtype):
    source = f"""
F = torch.nn.functional
torch.manual_seed(0)
x = torch.randn(4, 4).to("{device}").requires_grad_()
print([F.dropout(x).tolist() for _ in range(2)], torch.rand(1))
(torch.autograd.grad(x.abs().sum(), x, create_graph=True)[0] * x).sum().backward()
with torch.no_grad():
    torch._foreach_sub_([x, x], [x.grad, x.exp()])
    print(x._version > 0)
with torch.inference_mode():
    z = torch.randn(4, 4, dtype=torch.complex64)
    print(torch.fft.hfft(z), torch.linalg.vecdot(z, z), torch.linalg.pinv(z))
    with torch.autocast("{device}", torch.{dtype}):
        for y in (torch.einsum("ij,jk", x, x.to(torch.{dtype})), x.matrix_power(2), F.linear(x, x), torch.cdist(x, x)):
            print(y.dtype, y.tolist())
from torch.fx.experimental.proxy_tensor import make_fx
print(make_fx(lambda a: a.sin() @ a)(x.detach()).code)
"""
    unwatched = new_machine.execute(*script(new_machine.standin_only(), source))
    report = watch(new_machine, source, "--torch-device", device)
    assert (report["verdict"], report.status) == ("pass", 0), report.errors
    assert report.printed == unwatched.stdout and "Warning" not in report.errors


def test_inference_mode_is_watched_in_an_old_pytorch(machine):
    source = (
        'with torch.inference_mode():\n    torch.nn.Linear(4, 4).to("cuda")(torch.ones(2, 4).to("cuda"))\nprint("done")'
    )
    report = watch(machine, source, faults=["element:addmm"])
    assert report.fails_only("program.operators", "aten::addmm") and report.printed == "done\n"
