"""The kinds of isolation, and which of them works on this machine."""

import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import get_args

from gaia_agent.sandbox import bubblewrap, launch, seatbelt
from gaia_agent.settings.sections.sandbox import Isolation, SandboxSettings

FIX = (
    "install bubblewrap (sudo apt-get install bubblewrap), or " if sys.platform == "linux" else ""
) + "set sandbox.mode: process to run code without isolation"


def isolation(kinds: Iterable[str] = get_args(Isolation)) -> str | None:
    """The first of these kinds that works here."""
    return next(filter(_works, kinds), None)


def available(settings: SandboxSettings) -> str | None:
    """How code would run: a kind of isolation, `process`, or None for not at all."""
    return "process" if settings.mode == "process" else isolation(settings.kinds)


def _works(kind: str) -> bool:
    if kind == "sandbox-exec":
        return Path(seatbelt.PROGRAM).exists() and _seatbelt_works()
    if sys.platform != "linux":
        return False
    from gaia_agent.sandbox.child.linux import landlock, seccomp

    if kind == "landlock":
        return landlock.version() > 0 and seccomp.works()
    return kind == "bubblewrap" and _bubblewrap_works(*bubblewrap.trial())


@cache
def _bubblewrap_works(*command: str) -> bool:
    return _succeeds(command, {})


@cache
def _seatbelt_works() -> bool:
    """Runs a test script. It fails inside another sandbox, or if the profile is too strict."""
    with tempfile.TemporaryDirectory() as folder:
        command, environment = launch.seatbelt_trial(Path(folder))
        return _succeeds(command, environment, folder)


def _succeeds(command: Sequence[str], environment: dict[str, str], cwd: str | None = None) -> bool:
    try:
        done = subprocess.run(command, env=environment, cwd=cwd, capture_output=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0
