"""Attaches what is piped into `gaia ask`, and never waits long for a pipe."""

import os
import select
import stat
import sys
import time
from collections.abc import Callable
from pathlib import Path

from gaia_agent.agent.attachments import Attachment
from gaia_agent.errors import UsageError

_SILENT_SECONDS = 3
_LONGEST_SECONDS = 60  # for a pipe that keeps trickling


def piped_attachment(folder: Path, most_mb: float, say: Callable[[str], None]) -> Attachment | None:
    """Saves standard input in the folder."""
    if (descriptor := _input_descriptor()) is None:
        return None
    path, size, has_ended = folder / "input", 0, False
    deadline = time.monotonic() + _LONGEST_SECONDS
    with path.open("wb") as file:
        while not has_ended and time.monotonic() < deadline and _becomes_readable(descriptor):
            block = os.read(descriptor, 2**20)
            size += file.write(block)
            has_ended = not block
            if size > most_mb * 1e6:
                raise UsageError(f"The input is over {most_mb:g} MB. Raise limits.attachment_mb.")
    if not size:
        if not has_ended:
            say(f"Standard input was silent for {_SILENT_SECONDS} s, and is left alone.")
        return None
    if has_ended:
        say(f"Attached standard input ({size:,} bytes).")
        return Attachment(path, "stdin")
    say(f"Standard input did not end; attached its first {size:,} bytes. For all, use a file.")
    return Attachment(path, "stdin-unfinished")


def _input_descriptor() -> int | None:
    """None for a terminal, a device, and a file that a shell's loop is reading line by line."""
    try:
        descriptor = sys.stdin.fileno()
        mode = os.fstat(descriptor).st_mode
    except (AttributeError, OSError, ValueError):
        return None
    if stat.S_ISREG(mode):
        return None if os.lseek(descriptor, 0, os.SEEK_CUR) else descriptor
    return descriptor if stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode) else None


def _becomes_readable(descriptor: int) -> bool:
    if sys.platform != "win32":
        return bool(select.select([descriptor], [], [], _SILENT_SECONDS)[0])
    import _winapi
    import msvcrt

    until = time.monotonic() + _SILENT_SECONDS
    while time.monotonic() < until:
        try:
            if _winapi.PeekNamedPipe(msvcrt.get_osfhandle(descriptor))[0]:
                return True
        except OSError:  # it is a file, or has ended
            return True
        time.sleep(0.02)
    return False
