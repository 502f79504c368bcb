"""The reports, captures and policies of each release open whole in today's binary."""

import gzip
import json
from pathlib import Path

import pytest

from bed.machine import Report

from .opening import for_policies, openings_of, said_by, versions_in, with_image, with_saved_files

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/said.json"))
FORMATS = ("terminal", "html", "markdown", "junit", "sarif", "prometheus")
# 0.1.0 passed over what did not fit in memory, and let one workload vouch for the others.
LACKED_MEMORY = ("out-of-memory.report.json.gz", "optional.report.json.gz")
RAN_ONE_WORKLOAD = "remedied.report.json.gz"
# 0.1.0 exited 0 where no check applied. These select the passive level, and no AMD GPU.
SELECT_NOTHING = ("options-device.toml", "options-libtorch.toml")


def each_opening(kind):
    cases = [
        pytest.param(release, opening, id=f"{release.name}/{name}")
        for release in RELEASES
        for name, opening in openings_of(release)[kind].items()
    ]
    return pytest.mark.parametrize("release, opening", cases)


each_report = pytest.mark.parametrize(
    "path",
    [path for release in RELEASES for path in sorted(release.glob("*.report.json.gz"))],
    ids=lambda path: f"{path.parent.name}/{path.name.split('.')[0]}",
)


def content_of(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def released_versions(path):
    return openings_of(path.parent)["files"][path.name.removesuffix(".json.gz")]["said"]["versions"]


def cut_to(today, released):
    """Today's value without the keys that were added since."""
    if isinstance(today, dict) and isinstance(released, dict):
        return {key: cut_to(today[key], released[key]) for key in released if key in today}
    if isinstance(today, list) and isinstance(released, list) and len(today) == len(released):
        return [cut_to(*pair) for pair in zip(today, released)]
    return today


def assert_says_the_same(today, released):
    for key in ("exit_status", "run", "failures", "waived", "gpus", "workloads", "versions"):
        assert cut_to(today[key], released[key]) == released[key], key
    for key in ("set", "unset"):
        assert today["environment"][key] == released["environment"][key]
    assert cut_to(today["commands"], released["commands"]) == released["commands"]


def measured(warnings):
    """Other warnings follow the catalogue, which changes."""
    return [warning for warning in warnings if warning[0].startswith(("numerics.", "workload."))]


@each_opening("files")
def test_a_saved_file_is_judged_as_its_release_judged_it(machine, release, opening):
    today, released = said_by(with_saved_files(machine, release), *opening["arguments"]), opening["said"]
    assert_says_the_same(today, released)
    assert [warning for warning in measured(released["warnings"]) if warning not in today["warnings"]] == []
    if Path(opening["arguments"][1]).name in LACKED_MEMORY:
        assert today["environment"]["verified"] != "workloads"
        unfinished = [one["name"] for one in released["workloads"] if one["name"] != "linear"]
        assert all([f"workload.{name}", None] in today["warnings"] for name in unfinished)
    elif Path(opening["arguments"][1]).name == RAN_ONE_WORKLOAD and "--only" not in opening["arguments"]:
        assert today["environment"]["verified"] == "kernel"
    else:
        assert today["environment"]["verified"] == released["environment"]["verified"]
        assert measured(today["warnings"]) == measured(released["warnings"])


@each_opening("policies")
def test_a_policy_has_the_effect_that_it_had(machine, release, opening):
    released = opening["said"]
    if Path(opening["arguments"][-1]).name in SELECT_NOTHING:
        released = released | {"exit_status": 2, "failures": [["run.selection", None]]}
    # The passive level now reads the sensors too, which that release left unknown.
    unread = [("celsius", None), ("watts", None)]
    released = released | {"gpus": [dict(one for one in gpu.items() if one not in unread) for gpu in released["gpus"]]}
    assert_says_the_same(said_by(for_policies(machine, release), *opening["arguments"]), released)


@each_report
def test_a_report_rendered_to_json_keeps_every_key_and_value(machine, path):
    released, today = content_of(path), Report(machine.run("render", path, "--format", "json"))
    del released["facts"]
    assert cut_to(dict(today), released) == released


@each_report
def test_a_report_rendered_to_json_is_judged_like_the_original(machine, path):
    machine.run("render", path, "-o", "again.json")
    assert said_by(machine, "--from", "again.json") == said_by(machine, "--from", path)


@each_report
def test_a_report_renders_in_every_format_with_its_failures_gpus_and_versions(machine, path):
    report, versions = content_of(path), released_versions(path)
    failures = [one["id"] for one in report["findings"] if one["status"] == "fail"]
    pages = {}
    for name in FORMATS:
        process = machine.run("render", path, "--format", name)
        assert process.returncode == 0 and process.stdout, process.stderr
        assert [check for check in failures if check not in process.stdout] == [], name
        pages[name] = process.stdout
    assert cut_to(versions_in(pages["prometheus"]), versions) == versions
    shown = [*versions.values(), *(gpu["target"] for gpu in report["gpus"])]
    shown += [workload["name"] for workload in report["workloads"]]
    for name in ("terminal", "html", "markdown"):
        assert [words for words in shown if words not in pages[name]] == [], name


@each_report
def test_compare_tells_a_saved_report_from_another_machines_and_not_from_itself(machine, path):
    def groups(*paths):
        return json.loads(machine.run("compare", "--format", "json", *paths).stdout)["groups"]

    machine.kernel("6.1.0").gpu("gfx906").wheel("gfx906", rocm="6.1", torch="2.4.0").passive("-o", "other.json")
    assert len(groups(path, path)) == 1
    before = {difference["key"]: difference["from"] for difference in groups(path, "other.json")[1]["differences"]}
    versions = released_versions(path)
    assert [before[key] for key in ("Kernel", "ROCm", "PyTorch")] == [
        versions.get(key) for key in ("kernel", "rocm", "pytorch")
    ]
    assert all(gpu["target"] in before["GPUs"] for gpu in content_of(path)["gpus"])


@each_report
def test_an_image_is_judged_for_the_gpus_of_a_saved_report(machine, path):
    targets = list(dict.fromkeys(gpu["target"] for gpu in content_of(path)["gpus"]))
    process = with_image(machine).run("image", "image", "--for", path, "--format", "json")
    if targets:
        assert [gpu["target"] for gpu in Report(process)["gpus"]] == targets
    else:
        assert process.returncode == 2 and "no GPU" in process.stderr
