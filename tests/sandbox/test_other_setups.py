"""Isolation also holds for an ordinary user, and with an older kernel's Landlock."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from gaia_agent.sandbox import isolation
from tests.support.needs import PROJECT, needs_program

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these are Linux's mechanisms")

NOBODY = 65534


def as_an_ordinary_user():
    """Under root: a command prefix for `nobody`, with a private view that shows it this Python."""
    if os.getuid():
        return []
    needed = sorted({Path(path).resolve() for path in (sys.base_prefix, sys.prefix, PROJECT)})
    closed = {up for path in needed for up in path.parents if not up.stat().st_mode & 0o001}
    words = ["bwrap", "--dev-bind", "/", "/"]
    for folder in sorted(closed):
        words += ["--tmpfs", folder]
    for path in needed:
        words += [word for up in reversed(path.parents[:-1]) for word in ("--dir", up)]
        words += ["--ro-bind", path, path]
    return [*words, "setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]


@needs_program("bwrap", "bubblewrap")
@needs_program("setpriv", "util-linux")
@pytest.mark.slow
def test_an_ordinary_user_is_isolated(isolated_kind):
    code = """
import os, socket, numpy
open("mine", "w").close()
print(os.getuid() != 0, numpy.arange(4).sum())
for action in (lambda: open("../secret"), socket.socket):
    try:
        action()
    except OSError:
        print("refused")"""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        Path(folder, "secret").touch(0o644)
        host = [sys.executable, Path(__file__).with_name("host.py"), isolated_kind, folder, code]
        done = subprocess.run(
            [*as_an_ordinary_user(), *host],
            cwd=folder,
            env={"PATH": os.environ["PATH"]},
            capture_output=True,
            text=True,
        )
    assert (done.stdout, done.stderr) == ("True 6\nrefused\nrefused\n", "")


def test_the_filter_makes_up_for_the_first_landlock(tmp_path):
    if not isolation(["landlock"]):
        pytest.skip("needs Linux 5.13 or newer")
    (tmp_path / "file").write_text("kept")
    code = """
import os
from gaia_agent.sandbox.child.linux import seccomp
seccomp.drop_privileges()
seccomp.install(seccomp.beside_landlock(1))
for action in (
    lambda: os.truncate("file", 0),
    lambda: os.open("file", os.O_RDONLY | os.O_TRUNC),
    lambda: os.kill(os.getppid(), 0),
    lambda: os.kill(os.getpid(), 0),
    lambda: open("other", "w"),
):
    try:
        action()
        print("allowed")
    except PermissionError:
        print("refused")"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == ["refused"] * 3 + ["allowed"] * 2
    assert (tmp_path / "file").read_text() == "kept"
