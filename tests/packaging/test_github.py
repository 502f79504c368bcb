"""The action and the workflows. Nothing here talks to GitHub."""

import json
import subprocess
from pathlib import Path

import pytest
import yaml

from bed import images
from bed.documents import examples
from bed.services import require_file
from bed.stacks import BINARY, PROJECT, TEST_BED

ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())


def test_actionlint_accepts_the_workflows_the_action_and_the_manuals_example(tmp_path):
    (example,) = [text for text in examples("docs/images.md", "yaml") if "runs-on" in text]
    command = [require_file(TEST_BED / "actionlint/bin/actionlint"), "-shellcheck="]
    workflows = subprocess.run([*command, *PROJECT.glob(".github/workflows/*")], cwd=PROJECT, capture_output=True)
    assert workflows.returncode == 0, workflows.stdout
    local = example.replace("OWNER/rocmcheck@main", "./").encode()
    name = ["-stdin-filename", PROJECT / ".github/workflows/test.yml", "-"]
    assert subprocess.run([*command, *name], input=local, cwd=PROJECT).returncode == 0


@pytest.mark.parametrize("target, status, verdict", [("MI300X", 0, "pass"), ("gfx942,RX 7900 XTX", 1, "fail")])
def test_the_actions_step_gates_an_image(tmp_path, target, status, verdict):
    layer = images.RootFolder(tmp_path / "root").pytorch("gfx942").layer()
    inputs = {name: about["default"] for name, about in ACTION["inputs"].items()}
    inputs |= {"image": str(images.Layout(tmp_path / "an image; $(false)").image(layer)), "target": target}
    cache, step = ACTION["runs"]["steps"]
    given = {name: inputs[value.strip("${} ").removeprefix("inputs.")] for name, value in step["env"].items()}
    runner = {
        "PATH": f"{BINARY.parent}:/usr/bin",
        "GITHUB_ACTION_PATH": PROJECT,
        "GITHUB_OUTPUT": tmp_path / "outputs",
        "GITHUB_STEP_SUMMARY": tmp_path / "summary",
        "RUNNER_TEMP": tmp_path,
    }
    assert subprocess.run([step["shell"], "-e", "-c", step["run"]], env=given | runner).returncode == status
    reports = Path((tmp_path / "outputs").read_text().strip().removeprefix("reports="))
    assert json.loads((reports / "report.json").read_text())["verdict"] == verdict
    assert "gfx942" in (tmp_path / "summary").read_text()
    assert list(Path(cache["with"]["path"].replace("${{ runner.temp }}", str(tmp_path))).iterdir())
