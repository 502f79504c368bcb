import pytest

from bed.stacks import PROJECT
from user import policy


@pytest.fixture
def node(machine):
    return machine.gpu("gfx1032").wheel("gfx1030", rocm="6.3.3", torch="2.7.1")


def test_the_file_gives_defaults_and_flags_beat_it(node):
    config = policy(
        node,
        '[options]\nlevel = "passive"\nseed = 7\nfail_on = "never"\nonly = ["gpu.*", "override.*"]\ncpu-only = false',
    )
    report = node.check(*config)
    assert (report["run"]["level"], report["run"]["seed"], report.status, report.failures) == (
        "passive",
        7,
        0,
        ["override.needed"],
    )
    report = node.check(*config, "--seed", 8, "--only", "gpu.present", "--fail-on", "fail")
    assert (report["run"]["seed"], [one["id"] for one in report["findings"]]) == (8, ["gpu.present"])
    assert node.passive(*policy(node, "[options]\ncpu-only = true"), "--gpu", 0).failures == ["override.needed"]


@pytest.mark.parametrize(
    "content, check, cause",
    [
        ("[gpus]\ncount = 2", "gpu.policy", "should get 2"),
        ('[gpus]\ntargets = ["gfx942"]', "gpu.policy", "none of gfx942"),
        ("[gpus]\nmin_memory_gib = 16", "gpu.policy", "8 GiB"),
        ('[code]\ntargets = ["gfx1030", "gfx942"]', "kernels.policy", "does not cover gfx942"),
        ('[versions]\nrocm = ">=6.4"', "rocm.policy", "ROCm is 6.3.3"),
        ('[versions]\ntorch = ">2.5, !=2.7"', "rocm.policy", "PyTorch is 2.7.1"),
        ('[versions]\ndriver = "6.10"', "rocm.policy", "absent"),
    ],
)
def test_a_demand_that_is_not_met_fails(node, content, check, cause):
    node.env(HSA_OVERRIDE_GFX_VERSION="10.3.0").passive(*policy(node, content)).fails_only(check, cause)


def test_demands_that_are_met_pass(node):
    content = '[gpus]\ncount = 1\ntargets = ["gfx1032"]\nmin_memory_gib = 8\n'
    content += '[code]\ntargets = ["gfx1030"]\n[versions]\nrocm = ">=6, <=6.3"\nkernel = "6.8.*"'
    report = node.env(HSA_OVERRIDE_GFX_VERSION="10.3.0").passive(*policy(node, content)).is_healthy()
    assert {"gpu.policy", "kernels.policy", "rocm.policy"} <= set(report.ids("pass"))


def test_a_waiver_stays_visible_until_it_expires(node):
    waiver = '[[waiver]]\ncheck = "override.*"\nreason = "Set by the job script"\nexpires = {}'
    config = policy(node, waiver.format("2999-01-31"))
    report = node.passive(*config)
    assert (report.status, report["verdict"], report.finding("override.needed")["status"]) == (0, "pass", "fail")
    assert report.finding("override.needed")["waiver"] == {"reason": "Set by the job script", "expires": "2999-01-31"}
    assert "Waived until 2999-01-31" in node.run("--level", "passive", *config).stdout
    assert node.passive(*config, "--require", "override.needed").status == 1
    node.passive(*policy(node, waiver.format('"2020-01-31"'))).fails_only("override.needed", "expired on 2020-01-31")


def test_a_tolerance_scales_the_bound(machine):
    arguments = "--torch-device", "cuda:0", "--only", "numerics.softmax"
    machine.standin_only().faults("scale:_softmax:dtype=Float").check(
        *arguments, *policy(machine, "[tolerance]\nfloat32 = 30")
    ).warns("numerics.softmax", "less accurate")


@pytest.mark.parametrize(
    "content, message",
    [
        ('\n[options]\nlevl = "full"', "line 3: options.levl: unknown key. Did you mean level?"),
        ("[gpus]\n\ncuont = 8", "line 3: gpus.cuont: unknown key. Did you mean count?"),
        ("[version]\nrocm = '6'", "line 1: version: unknown key. Did you mean versions?"),
        ('[options]\nlevel = "fast"', "line 2: options.level"),
        ('[options]\nretry-hangs = "yes"', "true or false"),
        ("[versions]\nrocm = 6.3", 'line 2: versions.rocm: expected text in quotes, as in rocm = "6.3"'),
        ('[versions]\nrocm = "six"', "six"),
        ('[gpus]\ntargets = ["MI3000"]', "line 2: gpus.targets.0"),
        (b"\xef\xbb\xbf", "is empty"),
        ('[[waiver]]\ncheck = "gpu.support"', "line 1: waiver.0: a waiver needs a check and a reason"),
        ('[[waiver]]\nreason = "x"\ncheck = "gpu.suport"', "Did you mean gpu.support?"),
        ('[[waiver]]\ncheck = "*"\nreason = "x"\nexpires = "31/01/2027"', "line 4"),
        ("[tolerance]\nfloat32 = 0", "above 0"),
        ("[options\n", "line 1"),
        ("", "is empty"),
    ],
)
def test_a_mistake_is_refused_with_its_line(node, content, message):
    process = node.run(*policy(node, content))
    assert (
        (process.returncode, process.stdout) == (2, "")
        and "policy.toml" in process.stderr
        and message in process.stderr
    ), process.stderr


def test_the_example_reads_the_same_with_a_byte_order_mark_and_crlf(node):
    example = (PROJECT / "configs/examples/cluster-node.toml").read_bytes()
    plain, windows = (
        node.passive(*policy(node, content)) for content in (example, b"\xef\xbb\xbf" + example.replace(b"\n", b"\r\n"))
    )
    assert plain["findings"] == windows["findings"] and "gpu.policy" in plain.failures


@pytest.mark.parametrize(
    "content, is_met",
    [
        ('[gpus]\ntargets = ["RX 6650 XT"]', True),
        ('[code]\ntargets = ["RX 7900 XTX"]', False),
        ('[versions]\nrocm = "~=6.1"', True),
        ('[versions]\nrocm = "~= 6.1.0"', False),
        ('[versions]\nrocm = ">=6.3 <7"', True),
        ('[versions]\nrocm = ">= 6 < 6.3"', False),
        ('[gpus]\ncount = 2\n[waiver]\ncheck = "gpu.policy"\nreason = "One is away"', True),
        ('[options]\npython = "~/venv/bin/python"', True),
    ],
)
def test_what_people_write_is_read_as_they_mean_it(node, content, is_met):
    assert node.env(HSA_OVERRIDE_GFX_VERSION="10.3.0").passive(*policy(node, content)).status == (0 if is_met else 1)
