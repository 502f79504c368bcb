"""What a user does around rocmcheck: has a name and a home, reads a terminal, and pastes commands into a shell."""

import contextlib
import os
import pty
import re
import shlex
import subprocess

from bed.machine import Report

SHELLS = ("sh", "dash", "zsh", "fish")


def log_in(machine, name="alice", home=None, host="wonderland"):
    """Call it before anything is installed in the home folder."""
    machine.home = machine.path(home or f"/home/{name}")
    machine.home.mkdir(parents=True, exist_ok=True)
    machine.user().write("/etc/passwd", f"root:x:0:0::/root:/bin/sh\n{name}:x:1000:1000::{machine.home}:/bin/sh")
    return machine.write("/proc/sys/kernel/hostname", host).env(HOME=machine.home, USER=name, LOGNAME=name)


def use_shell(machine, shell):
    """Fixes are worded for $SHELL, and need the usual programs."""
    return machine.env(SHELL=f"/usr/bin/{shell}", PATH=f"{machine.root}/bin:/usr/bin")


def paste(machine, *commands):
    # fish takes $USER from the real user id, which the simulated machine does not change.
    login = f"export USER={machine.environment.get('USER', 'alice')}"
    return machine.execute(machine.environment["SHELL"], "-c", "\n".join([login, *commands]))


def check_after(machine, commands, *arguments):
    """Pastes the commands, and then checks in the same shell."""
    again = shlex.join(map(str, [machine.binary, "--format", "json", *arguments]))
    return Report(paste(machine, *(f"{command} || exit 99" for command in commands), again))


def words_of(machine, command):
    """A command as the shell would hand it to its program."""
    return paste(machine, f"printf '%s\\n' {command}").stdout.splitlines()


def on_terminal(machine, *arguments):
    """All that a terminal is sent, without colours."""
    screen, terminal = pty.openpty()
    shown = b""
    with machine.start(machine.binary, *arguments, stdout=terminal, stderr=terminal):
        os.close(terminal)
        with contextlib.suppress(OSError):  # Linux ends a terminal's output with EIO.
            while chunk := os.read(screen, 1 << 16):
                shown += chunk
    os.close(screen)
    return re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", shown.decode())


def finish(process):
    output, errors = process.communicate(timeout=600)
    return subprocess.CompletedProcess(process.args, process.returncode, output, errors)


def policy(machine, content):
    return "--config", machine.write("/policy.toml", content).path("/policy.toml")


def prefix_torch(machine, code):
    """`import torch` runs this code first."""
    module = machine.site / "torch/__init__.py"
    return machine.write(module, f"import os\n{code}\n{module.read_text()}")


def statuses(report):
    return [(finding["id"], finding["gpu"], finding["status"]) for finding in report["findings"]]


def sweep(machine, group, *faults, level="standard"):
    return (
        machine.standin_only(devices=2)
        .faults(*faults)
        .check("--torch-device", "cuda:0", "--level", level, "--only", group)
    )
