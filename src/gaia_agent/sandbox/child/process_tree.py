"""The processes below the supervisor: the kernel, its wrappers, and whatever code has started."""

import os
import signal
import sys
import time
from collections.abc import Iterable
from contextlib import suppress

import psutil

_KILL_SECONDS = 5


class ProcessTree:
    def __init__(self, first: int) -> None:
        self._first = first
        self._supervisor = psutil.Process()
        self._baseline: list[psutil.Process] = []  # the wrappers, outermost first, then the kernel

    def record_baseline(self) -> None:
        """Records the processes that exist before any code has run."""
        if not self._baseline:
            self._baseline = sorted(self.members(), key=lambda member: len(member.parents()))

    def members(self) -> list[psutil.Process]:
        members: list[psutil.Process] = self._supervisor.children(recursive=True)
        return [member for member in members if not self._reap(member)]

    def count_started(self, members: list[psutil.Process]) -> int:
        return len(members) - len(self._baseline) if self._baseline else 0

    def use_more_than(self, members: list[psutil.Process], limit: int) -> bool:
        # The exact figure is slow to get, and the quick one counts a fork's shared pages twice.
        return sum(map(_resident, members)) > limit and sum(map(_proportional, members)) > limit

    def interrupt(self) -> None:
        started = [member for member in self.members() if member not in self._baseline]
        if sys.platform != "win32":
            with suppress(psutil.Error):
                self._baseline[-1].send_signal(signal.SIGINT)
        _kill(started)
        self._kill_all_but(self._baseline)

    def kill_all(self) -> None:
        members = self.members()
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._first, signal.SIGKILL)  # all at once, however fast they fork
        _kill(members)
        self._kill_all_but([])
        self.members()  # reaps the last of them

    def _kill_all_but(self, kept: list[psutil.Process]) -> None:
        deadline = time.monotonic() + _KILL_SECONDS
        while time.monotonic() < deadline:
            remaining = [each for each in self.members() if each not in kept and _alive(each)]
            if not remaining:
                return
            _kill(remaining)
            time.sleep(0.002)

    def _reap(self, member: psutil.Process) -> bool:
        """Reaps an adopted process if it has ended, and returns whether it had."""
        if sys.platform == "linux" and member.pid != self._first:
            with suppress(ChildProcessError):
                return os.waitpid(member.pid, os.WNOHANG)[0] != 0
        return False


def _kill(members: Iterable[psutil.Process]) -> None:
    for member in members:
        with suppress(psutil.Error):
            member.kill()


def _alive(member: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return bool(member.status() != psutil.STATUS_ZOMBIE or member.num_threads() > 1)
    return False


def _resident(member: psutil.Process) -> int:
    with suppress(psutil.Error):
        return int(member.memory_info().rss)
    return 0


def _proportional(member: psutil.Process) -> int:
    with suppress(psutil.Error, AttributeError):  # only Linux has the figure
        return int(member.memory_full_info().pss)
    return _resident(member)
