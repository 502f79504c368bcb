"""What a person sees first and last, and what can be done with a report that was posted."""

import pytest

from user import on_terminal, statuses


@pytest.mark.parametrize(
    "demo, cause",
    [
        ("container", "/dev/kfd"),
        ("override", "HSA_OVERRIDE_GFX_VERSION=10.3.0"),
        ("ollama", "Ollama"),
        ("windows", "gfx1032"),
        ("program", "tanh_backward"),
        ("node", "GPU 6"),
    ],
)
def test_the_cause_is_the_headline_and_stands_last_too(machine, demo, cause):
    paragraphs = machine.run("demo", demo).stdout.strip().split("\n\n")
    headline = paragraphs[1]
    assert cause in headline
    assert headline in "\n".join("\n\n".join(paragraphs).splitlines()[-23:])


def test_the_python_is_named_and_the_progress_counts(machine):
    shown = on_terminal(machine.gpu("gfx1030").wheel("gfx1030"), "--only", "numerics.copies", "--only", "*.linear")
    assert "cuda:0: [2/2]" in shown and f"Python {machine.python}" in shown


def test_a_page_opens_like_its_report(machine):
    report = machine.gpu("gfx1032").wheel("gfx1030").passive("-o", "report.html", "--label", "</script>")
    assert "alice" not in (machine.home / "report.html").read_text() + machine.run("--level", "passive").stdout
    assert statuses(machine.passive("--from", "report.html")) == statuses(report)
    assert machine.run("render", "report.html", "--format", "json").stdout == report.output
    process = machine.write(machine.home / "other.html", "<!doctype html>").run("--from", "other.html")
    assert process.returncode == 2 and "holds no report" in process.stderr


def test_help_groups_the_options(machine):
    groups = [group.strip() for group in machine.run("--help").stdout.split("\n\n")]
    assert "--python" in next(group for group in groups if group.startswith("What to test"))
    assert "--format" in next(group for group in groups if group.startswith("The report"))
