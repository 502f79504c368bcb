"""The generated manual page and completions, read by the real man, bash, zsh and fish."""

import re
import subprocess

import pexpect
import pytest

from bed.artifacts import run
from bed.stacks import BINARY

START = {
    "bash": ("bash --norc", "source {}/_rocmcheck"),
    "zsh": ("zsh -f", "fpath=({} $fpath); autoload compinit; compinit -u -D"),
}
COMPLETED = {
    "ker": "kernels",
    "--lev": "--level",
    "--level pas": "passive",
    "--only pcie.at": "pcie.atomics",
    "env --shell sys": "systemd",
    "image --pl": "--platform",
    "demo hea": "healthy",
    "render saved": "saved-report.json",
    "check -o saved": "saved-report.json",
}


def test_the_manual_page_names_every_option_without_a_roff_warning():
    page = subprocess.run(
        ["man", "--warnings", "--local-file", "-"],
        input=run(BINARY, "generate", "man"),
        capture_output=True,
        text=True,
        env={"PATH": "/usr/bin", "MANWIDTH": "100", "LC_ALL": "C"},
    )
    assert (page.returncode, page.stderr) == (0, "")
    commands = re.findall(r"^  ([a-z]+) ", run(BINARY, "--help").split("Commands")[1], re.MULTILINE)
    sections = dict(re.findall(r"^   ([a-z]+)(.*?)(?=^ {0,3}\S)", page.stdout, re.MULTILINE | re.DOTALL))
    assert list(sections) == commands and "image" in commands
    for command in commands:
        options = set(re.findall(r"^  (?:-\w,)?(--[a-z-]+)", run(BINARY, command, "--help"), re.MULTILINE))
        assert options - {"--help", "--version"} <= set(re.findall(r"--[a-z-]+", sections[command]))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "saved-report.json").touch()
    return tmp_path


@pytest.mark.parametrize("shell", START)
def test_the_tab_key_completes(shell, folder):
    (folder / "_rocmcheck").write_text(run(BINARY, "generate", shell))
    command, load = START[shell]
    terminal = pexpect.spawn(command, cwd=folder, env={"PATH": "/usr/bin", "TERM": "vt100"}, encoding="utf-8")
    terminal.sendline('rocmcheck() { for last; do :; done; echo "last""=$last;"; }; ' + load.format(folder))
    for typed, word in COMPLETED.items():
        terminal.sendline(f"rocmcheck {typed}\t")
        terminal.expect("last=(.*?);")
        assert terminal.match[1] == word
    terminal.close()


def test_fish_completes(folder):
    (folder / "rocmcheck.fish").write_text(run(BINARY, "generate", "fish"))
    for typed, word in COMPLETED.items():
        script = f"function rocmcheck; end; source rocmcheck.fish; complete -C 'rocmcheck {typed}'"
        assert run("fish", "--no-config", "-c", script, cwd=folder).split()[0] == word
